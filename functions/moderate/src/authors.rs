//! What one user has written, as a moderator sees it.

use std::{collections::HashMap, hash::Hash};

use axum::Json;
use teahouse_api::{
    Result,
    extract::Id,
    paging::{Page, PageQuery},
};
use teahouse_domain::{ItemId, UserId};
use teahouse_store::{Listing, Read};

use crate::{
    context::ModeratorContext,
    queue::{Case, cases},
};

async fn page<I: Copy + Eq + Hash>(
    context: &ModeratorContext,
    listing: Listing<I>,
    query: &PageQuery,
    item: fn(I) -> ItemId,
) -> Result<Json<Page<Case>>> {
    let views = async |ids: Vec<I>| {
        let wanted = Vec::from_iter(ids.iter().copied().map(item));
        let mut cases =
            cases(context, context.api.store.unerased_items(&wanted, Read::Strong).await?).await?;
        Ok(HashMap::from_iter(
            ids.into_iter().filter_map(|id| Some((id, cases.remove(&item(id))?))),
        ))
    };
    context.api.page(&listing, query, views).await.map(Json)
}

/// List a user's posts in any status but deleted, newest first. Needs `moderator`.
#[utoipa::path(get, path = "/v1/admin/moderation/users/{id}/posts", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path), PageQuery), responses((status = 200, description = "A page of them", body = Page<Case>)))]
pub async fn list_cases_of_posts(
    context: ModeratorContext,
    Id(user): Id<UserId>,
    query: PageQuery,
) -> Result<Json<Page<Case>>> {
    page(&context, Listing::ever_posted_by(&user), &query, ItemId::Post).await
}

/// List a user's comments in any status but deleted, newest first. Needs `moderator`.
#[utoipa::path(get, path = "/v1/admin/moderation/users/{id}/comments", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path), PageQuery), responses((status = 200, description = "A page of them", body = Page<Case>)))]
pub async fn list_cases_of_comments(
    context: ModeratorContext,
    Id(user): Id<UserId>,
    query: PageQuery,
) -> Result<Json<Page<Case>>> {
    page(&context, Listing::comments_by(&user), &query, ItemId::Comment).await
}
