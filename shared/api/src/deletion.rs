//! Deleting a post or a comment.

use teahouse_domain::{Role, moderation::AuditAction};
use teahouse_store::moderation::ItemSlot;

use crate::{Caller, Problem, Result, Services, views::not_the_author};

impl Services {
    /// Deletes an item, if the caller is its author or a moderator.
    pub async fn delete(
        &self,
        caller: &Caller,
        slot: ItemSlot,
        missing: fn() -> Problem,
    ) -> Result<()> {
        let item = slot.item().ok_or_else(missing)?;
        if *item.author() != caller.user && !caller.roles.include(Role::Moderator) {
            return Err(not_the_author(item.review_state().status, missing));
        }
        // Deleting one's own item is not moderation, so it is not audited.
        let audit = (item.owner() != caller.user)
            .then(|| caller.audit_entry(AuditAction::Delete, item.id(), None));
        Ok(self.store.delete_item(slot, &caller.user, audit, &caller.stamp).await?)
    }
}
