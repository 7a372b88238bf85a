//! Copies of what was reported or deleted, and the deletions and restorations that use them.

use teahouse_domain::{
    Fingerprint, ItemId, UserId,
    moderation::{AuditEntry, DeletedItem, Item, RESTORABLE_DAYS, ReportedText},
};

use super::{ItemSlot, RelatedWrite};
use crate::{
    Fact, Listing, Order, Position, Read, Result, Slot, Stamp, Store, keys, record, whole,
};

const REPORTED_KEPT_DAYS: i64 = 90;
/// A moderator sees versions of an item up to either limit, which keeps a queue page small.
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

/// The write that removes the copy of a deleted item, if it can no longer be restored.
fn discarded_copy(before: &Item, after: &Item) -> Option<RelatedWrite> {
    let has_ended = before.review_state().restorable_until.is_some()
        && after.review_state().restorable_until.is_none();
    has_ended.then(|| RelatedWrite::DiscardDeleted(before.owner(), before.id()))
}

impl Store {
    /// Keeps a copy of the item's published text. Everyone who reports the same text shares it.
    pub async fn keep_reported_text(&self, item: &Item, stamp: &Stamp) -> Result<()> {
        let Some(copy) = ReportedText::of(item) else { return Ok(()) };
        let hash = Fingerprint::of(&Vec::from_iter(copy.texts.iter().map(String::as_str)));
        let name = reported_prefix(&copy.item, copy.round) + hash.as_str();
        let slot: Slot<ReportedText> = self.load(&(item.owner(), name)).await?;
        self.create(slot, stamp, copy).await.map(drop)
    }

    /// The texts that were reported in this round, if the item has changed since.
    pub async fn reported_texts(&self, item: &Item) -> Result<Vec<Vec<String>>> {
        let prefix = reported_prefix(&item.id(), item.review_state().report_round);
        let listing =
            Listing::<ReportedText>::new(keys::copies(&item.owner()), Order::Ascending, whole);
        let listing = listing.strongly().between(Position(prefix.clone()), Position(prefix + "~"));
        let mut versions = Vec::new();
        let mut bytes = 0;
        let mut after = None;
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

    /// Deletes an item as `user`. The caller has checked their permission.
    pub async fn delete_item(
        &self,
        slot: ItemSlot,
        user: &UserId,
        audit: Option<AuditEntry>,
        stamp: &Stamp,
    ) -> Result<()> {
        let deleting = self.change_item(slot, stamp, |item| {
            let before = item.clone();
            let copy = item
                .delete_as(user, stamp.changed_at)
                .map(|it| RelatedWrite::KeepDeleted(it.into()));
            let copy = copy.or_else(|| discarded_copy(&before, item));
            (audit.clone().map(RelatedWrite::Audit).into_iter().chain(copy).collect(), ())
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
        // An erasure does not find deleted comments, and may not have reached the copy yet.
        let copy = copy.filter(|_| !erased.covers(&tombstone.owner(), stamp.changed_at));
        let restoring = self.change_item(slot, stamp, |item| {
            let before = item.clone();
            item.restore(copy.as_ref(), stamp.changed_at);
            let related = [RelatedWrite::Audit(audit.clone())]
                .into_iter()
                .chain(discarded_copy(&before, item));
            (related.collect(), item.clone())
        });
        restoring.await
    }
}
