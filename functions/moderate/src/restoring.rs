//! Undoing a deletion.

use axum::http::StatusCode;
use teahouse_api::{Problem, Result, extract::Id};
use teahouse_domain::{
    ItemId, Status,
    moderation::{AuditAction, RESTORABLE_DAYS},
};

use crate::context::{ModeratorContext, item_not_found};

/// Undo the deletion of a post or a comment, within 30 days. Needs `moderator`.
///
/// What a member deleted themselves is gone. An article can be restored later too, without its text.
#[utoipa::path(post, path = "/v1/admin/moderation/items/{id}/restore", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Not deleted any more")))]
pub async fn restore_item(
    ModeratorContext { api, caller, .. }: ModeratorContext,
    Id(id): Id<ItemId>,
) -> Result<StatusCode> {
    let slot = api.store.load_item(&id).await?;
    let audit = caller.audit_entry(AuditAction::Restore, &id, None);
    let item = api.store.restore_item(slot, audit, &caller.stamp).await?;
    if item.ok_or_else(item_not_found)?.review_state().status == Status::Deleted {
        let detail = format!(
            "id: its author deleted it or was erased, or {RESTORABLE_DAYS} days have passed"
        );
        return Err(Problem::conflict("not_restorable", detail));
    }
    Ok(StatusCode::NO_CONTENT)
}
