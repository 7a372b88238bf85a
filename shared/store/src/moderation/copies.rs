//! Copies of what was reported or deleted, and the deletions and restorations that use them.

use teahouse_domain::{
    ids::{Fingerprint, UserId},
    moderation::{AuditEntry, DeletedItem, Item, ItemId, RESTORABLE_DAYS, ReportedText},
};

use super::ItemSlot;
use crate::{
    Companion, Fact, Listing, Order, Position, Read, Result, Slot, Stamp, Store, facts::record,
    keys, listing::whole,
};

const REPORTED_KEPT_DAYS: i64 = 90;
/// A moderator is shown versions of one item until either limit is met, which keeps a page of the queue small.
const REPORTED_VERSIONS: usize = 20;
const REPORTED_BYTES: usize = 400_000;

fn reported_prefix(item: &ItemId, round: u32) -> String {
    format!("reported#{item}#{round}#")
}

record!(DeletedItem, "deleted_item", |(owner, item): (UserId, ItemId)| keys::copies(owner)
    .key(format_args!("deleted#{item}")));
record!(ReportedText, "reported_text", |(owner, name): (UserId, String)| keys::copies(owner)
    .key(name));

impl Fact for DeletedItem {
    fn kept_days(&self) -> Option<i64> {
        Some(RESTORABLE_DAYS)
    }
}

impl Fact for ReportedText {
    fn kept_days(&self) -> Option<i64> {
        Some(REPORTED_KEPT_DAYS)
    }
}

/// The row to remove, if a change has ended the time in which `before` could be restored.
fn discarded_copy(before: &Item, after: &Item) -> Option<Companion> {
    let has_ended =
        before.standing().restorable_until.is_some() && after.standing().restorable_until.is_none();
    has_ended.then(|| Companion::DiscardDeleted(before.owner(), before.id()))
}

impl Store {
    /// Keeps what `item` now shows. Everyone who reports the same text shares one row.
    pub async fn keep_reported_text(&self, item: &Item, stamp: &Stamp) -> Result<()> {
        let Some(copy) = ReportedText::of(item) else { return Ok(()) };
        let hash = Fingerprint::of(&Vec::from_iter(copy.texts.iter().map(String::as_str)));
        let name = reported_prefix(&copy.item, copy.round) + hash.as_str();
        let slot: Slot<ReportedText> = self.load(&(item.owner(), name)).await?;
        self.create(slot, stamp, copy).await.map(drop)
    }

    /// What was reported since reports were last dismissed, where the item no longer says it.
    pub async fn reported_texts(&self, item: &Item) -> Result<Vec<Vec<String>>> {
        let prefix = reported_prefix(&item.id(), item.standing().report_round);
        let listing =
            Listing::<ReportedText>::new(keys::copies(&item.owner()), Order::Ascending, whole);
        let listing = listing.strongly().between(Position(prefix.clone()), Position(prefix + "~"));
        let (mut versions, mut bytes, mut after) = (Vec::new(), 0, None);
        loop {
            let slice = self.list(&listing, after.as_ref(), REPORTED_VERSIONS).await?;
            for copy in slice.values().into_iter().filter(|it| it.differs_from_latest(item)) {
                bytes += copy.texts.iter().map(String::len).sum::<usize>();
                versions.push(copy.texts);
                if versions.len() == REPORTED_VERSIONS || bytes >= REPORTED_BYTES {
                    return Ok(versions);
                }
            }
            after = slice.resume_after;
            if after.is_none() {
                return Ok(versions);
            }
        }
    }

    pub async fn deleted_copy(&self, tombstone: &Item) -> Result<Option<DeletedItem>> {
        self.get(&(tombstone.owner(), tombstone.id()), Read::Strong).await
    }

    /// Deletes an item for `user`, who is known to be allowed to.
    pub async fn delete_item(
        &self,
        slot: ItemSlot,
        user: &UserId,
        audit: Option<AuditEntry>,
        stamp: &Stamp,
    ) -> Result<()> {
        let deleting = self.change_item(slot, stamp, |item| {
            let before = item.clone();
            let copy =
                item.delete_as(user, stamp.changed_at).map(|it| Companion::KeepDeleted(it.into()));
            let copy = copy.or_else(|| discarded_copy(&before, item));
            (audit.clone().map(Companion::Audit).into_iter().chain(copy).collect(), ())
        });
        deleting.await.map(drop)
    }

    /// Undoes a deletion if that is still possible, and returns the item as it then is.
    pub async fn restore_item(
        &self,
        slot: ItemSlot,
        audit: AuditEntry,
        stamp: &Stamp,
    ) -> Result<Option<Item>> {
        let Some(tombstone) = slot.item() else { return Ok(None) };
        let owner = [tombstone.owner()];
        let (copy, erased) =
            tokio::try_join!(self.deleted_copy(&tombstone), self.erased_among(&owner))?;
        // An erasure does not find a deleted comment, and may not have reached the copy yet.
        let copy = copy.filter(|_| !erased.covers(&tombstone.owner(), stamp.changed_at));
        let restoring = self.change_item(slot, stamp, |item| {
            let before = item.clone();
            item.restore(copy.as_ref(), stamp.changed_at);
            let companions =
                [Companion::Audit(audit.clone())].into_iter().chain(discarded_copy(&before, item));
            (companions.collect(), item.clone())
        });
        restoring.await
    }
}
