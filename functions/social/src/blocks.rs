//! Blocks and mutes.

use axum::{Json, http::StatusCode};
use teahouse_api::{
    Api, Caller, Result,
    extract::Id,
    paging::{Page, PageQuery},
    views::UserView,
};
use teahouse_domain::{LimitedAction, UserId, people::TieKind};
use teahouse_store::Listing;

use crate::follows::pay_for_tie;

/// Block a user. Follows end both ways, each is hidden from the other's lists, and neither can
/// follow, answer, like or share the other.
#[utoipa::path(put, path = "/v1/blocks/{user}", tag = "follows", security(("token" = [])),
    params(("user" = String, Path)), responses((status = 204, description = "Blocked, now or before")))]
pub async fn block(api: Api, caller: Caller, Id(user): Id<UserId>) -> Result<StatusCode> {
    TieKind::Block.check(&caller.user, &user)?;
    pay_for_tie(&api, &caller, &user, LimitedAction::Block, |tie| tie.blocking).await?;
    api.store.set_block(&caller.user, &user, true, &caller.stamp).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lift your block. The follows that it ended stay ended.
#[utoipa::path(delete, path = "/v1/blocks/{user}", tag = "follows", security(("token" = [])),
    params(("user" = String, Path)), responses((status = 204, description = "Not blocked any more")))]
pub async fn unblock(api: Api, caller: Caller, Id(user): Id<UserId>) -> Result<StatusCode> {
    api.store.set_block(&caller.user, &user, false, &caller.stamp).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Hide a user from your timeline, feeds and threads. They cannot tell, and follows stay.
#[utoipa::path(put, path = "/v1/mutes/{user}", tag = "follows", security(("token" = [])),
    params(("user" = String, Path)), responses((status = 204, description = "Muted, now or before")))]
pub async fn mute(api: Api, caller: Caller, Id(user): Id<UserId>) -> Result<StatusCode> {
    TieKind::Mute.check(&caller.user, &user)?;
    pay_for_tie(&api, &caller, &user, LimitedAction::Mute, |tie| tie.muting).await?;
    api.store.set_mute(&caller.user, &user, true, &caller.stamp).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lift your mute. What the user posted meanwhile shows again too.
#[utoipa::path(delete, path = "/v1/mutes/{user}", tag = "follows", security(("token" = [])),
    params(("user" = String, Path)), responses((status = 204, description = "Not muted any more")))]
pub async fn unmute(api: Api, caller: Caller, Id(user): Id<UserId>) -> Result<StatusCode> {
    api.store.set_mute(&caller.user, &user, false, &caller.stamp).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// List the users whom you block, by ID.
#[utoipa::path(get, path = "/v1/blocks", tag = "follows", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of users", body = Page<UserView>)))]
pub async fn list_blocks(
    api: Api,
    caller: Caller,
    query: PageQuery,
) -> Result<Json<Page<UserView>>> {
    shunned(&api, &caller, &query, |user| user.blocking).await
}

/// List the users whom you mute, by ID.
#[utoipa::path(get, path = "/v1/mutes", tag = "follows", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of users", body = Page<UserView>)))]
pub async fn list_mutes(
    api: Api,
    caller: Caller,
    query: PageQuery,
) -> Result<Json<Page<UserView>>> {
    shunned(&api, &caller, &query, |user| user.muting).await
}

async fn shunned(
    api: &Api,
    caller: &Caller,
    query: &PageQuery,
    is_listed: fn(&UserView) -> bool,
) -> Result<Json<Page<UserView>>> {
    let viewer = caller.as_viewer();
    let listing = Listing::muted_or_blocked_by(&caller.user);
    let views = api.views(&viewer);
    let page = api.page(&listing, query, |ids| async move {
        let mut users = views.users(ids).await?;
        users.retain(|_, user| is_listed(user));
        Ok(users)
    });
    page.await.map(Json)
}
