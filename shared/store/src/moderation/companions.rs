//! Rows that are written in one transaction with a fact, so that neither stands without the other.

use aws_sdk_dynamodb::types::{Delete, Put, TransactWriteItem};
use teahouse_domain::{
    ids::{Fingerprint, UserId},
    moderation::{AuditEntry, AuthorNotice, DeletedItem, ItemId},
};

use crate::{
    Fact, Listing, Order, Position, Record, Result, Slot, Stamp, Store, StoreError,
    item::{decode, encode, tagged},
    keys::{self},
    listing::plain_id,
    notifications::moderation_row,
};

const AUDIT_ENTRY: &str = "audit_entry";

#[derive(Debug, Clone)]
pub enum Companion {
    Audit(AuditEntry),
    Notice(AuthorNotice),
    /// Lists the user among those who have ever been banned.
    Banned(UserId),
    KeepDeleted(Box<DeletedItem>),
    /// Removes the copy that this owner has of this item.
    DiscardDeleted(UserId, ItemId),
}

impl Listing<AuditEntry> {
    /// Newest first.
    pub fn audit() -> Self {
        Self::new(keys::audit(), Order::Descending, |_, item| decode(AUDIT_ENTRY, item).map(Some))
            .strongly()
    }
}

impl Listing<UserId> {
    pub fn ever_banned() -> Self {
        Self::new(keys::bans(), Order::Ascending, plain_id).strongly()
    }
}

impl Store {
    pub(crate) fn write_companion(
        &self,
        companion: &Companion,
        stamp: &Stamp,
    ) -> Result<TransactWriteItem> {
        let position = |subject: &str| {
            Position::timed(
                stamp.changed_at,
                Fingerprint::of(&[stamp.trace_id.as_str(), subject]).as_str(),
            )
        };
        let (table, item) = match companion {
            Companion::Audit(entry) => {
                let key = keys::audit().key(position(&entry.subject));
                (key.table, encode(&key, AUDIT_ENTRY, entry)?)
            }
            Companion::Notice(notice) => {
                let position = position(&notice.item.to_string());
                let (key, item) = moderation_row(notice, position, stamp.changed_at)?;
                (key.table, item)
            }
            Companion::Banned(user) => {
                let key = keys::bans().key(user);
                (key.table, tagged(&key, "ban_entry"))
            }
            Companion::KeepDeleted(copy) => {
                let slot = Slot::<DeletedItem>::vacant(&(copy.item.owner(), copy.item.id()));
                (slot.key.table, slot.successor(&**copy, stamp)?)
            }
            Companion::DiscardDeleted(owner, item) => {
                let key = DeletedItem::key(&(owner.clone(), item.clone()));
                let delete = Delete::builder().table_name(self.table_name(key.table));
                let delete = delete.set_key(Some(key.attributes())).build()?;
                return Ok(TransactWriteItem::builder().delete(delete).build());
            }
        };
        let put = Put::builder().table_name(self.table_name(table)).set_item(Some(item));
        Ok(TransactWriteItem::builder().put(put.build()?).build())
    }

    /// As [`Self::revise`], with `companions` if the fact changes.
    pub async fn revise_along<T: Fact, E: From<StoreError>>(
        &self,
        slot: Slot<T>,
        stamp: &Stamp,
        companions: Vec<Companion>,
        decide: impl Fn(Option<T>) -> Result<Option<T>, E>,
    ) -> Result<Option<T>, E> {
        Ok(self
            .revise_with(slot, stamp, |fact| {
                decide(fact).map(|fact| (fact, companions.clone(), ()))
            })
            .await?
            .0)
    }
}
