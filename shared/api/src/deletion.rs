//! Deleting a post or a comment.

use teahouse_domain::{moderation::AuditAction, roles::Role};
use teahouse_store::ItemSlot;

use crate::{Caller, Problem, Result, Services, views::not_the_author};

impl Services {
    /// Its author may, and so may a moderator.
    pub async fn delete(
        &self,
        caller: &Caller,
        slot: ItemSlot,
        missing: fn() -> Problem,
    ) -> Result<()> {
        let item = slot.item().ok_or_else(missing)?;
        if *item.author() != caller.user && !caller.roles.include(Role::Moderator) {
            return Err(not_the_author(item.standing().status, missing));
        }
        // Deleting one's own is no act of moderation.
        let audit = (item.owner() != caller.user)
            .then(|| caller.audit_entry(AuditAction::Delete, item.id(), None));
        Ok(self.store.delete_item(slot, &caller.user, audit, &caller.stamp).await?)
    }
}
