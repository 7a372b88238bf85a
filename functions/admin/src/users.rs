//! Erasing a user on their behalf.

use axum::{Json, http::StatusCode};
use teahouse_api::{Api, Caller, Result, erasure::ErasureView, extract::Id, views::user_not_found};
use teahouse_domain::{Role, UserId, moderation::AuditAction};
use teahouse_store::Read;

/// Erase a user. An ID of which nothing is stored is 404. Asking again sets a stalled erasure going. Needs `operator`.
#[utoipa::path(delete, path = "/v1/admin/users/{id}", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)),
    responses((status = 202, description = "The erasure has begun", body = ErasureView)))]
pub async fn erase_user(
    api: Api,
    caller: Caller,
    Id(user): Id<UserId>,
) -> Result<(StatusCode, Json<ErasureView>)> {
    caller.require(Role::Operator)?;
    if user.is_reserved() || !api.store.has_data_of(&user).await? {
        return Err(user_not_found());
    }
    let audit = caller.audited(AuditAction::EraseUser, &user, None);
    Ok((StatusCode::ACCEPTED, Json(api.erase(user, &caller, audit).await?)))
}

/// Get how far a user's erasure has come. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/users/{id}/erasure", tag = "admin", security(("token" = [])),
    params(("id" = String, Path)),
    responses((status = 200, description = "Its state", body = ErasureView)))]
pub async fn get_erasure(
    api: Api,
    caller: Caller,
    Id(user): Id<UserId>,
) -> Result<Json<ErasureView>> {
    caller.require(Role::Operator)?;
    let account = api.store.get(&user, Read::Strong).await?;
    Ok(Json(ErasureView::new(user, account)))
}
