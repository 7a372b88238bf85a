//! Tells a client which of the comments that it shows have gone, however long it was away.

use axum::Json;
use serde::Serialize;
use teahouse_api::{
    Api, Result,
    extract::{Id, Query},
    views::{Lists, post_not_found},
};
use teahouse_domain::{CommentId, PostId};
use utoipa::ToSchema;

use crate::comment_ids::CommentIds;

#[derive(Serialize, ToSchema)]
pub struct RemovedComments {
    /// Those of the comments that you cannot read in this thread, whatever the reason.
    removed: Vec<CommentId>,
}

/// Find out which of some comments have been deleted, held or hidden.
#[utoipa::path(get, path = "/v1/posts/{id}/removed-comments", tag = "comments",
    params(("id" = String, Path), CommentIds),
    responses((status = 200, description = "The comments to take off the page", body = RemovedComments)))]
pub async fn list_removed_comments(
    api: Api,
    lists: Lists,
    Id(post): Id<PostId>,
    Query(ids): Query<CommentIds>,
) -> Result<Json<RemovedComments>> {
    let (posts, ids, lists) = ([post], ids.parse()?, lists.shared(true));
    let reads =
        async { tokio::try_join!(lists.readable_threads(&posts), lists.removed_among(post, &ids)) };
    let (_, (threads, removed)) = api.beside_controls(reads).await?;
    threads
        .contains_key(&post)
        .then_some(Json(RemovedComments { removed }))
        .ok_or_else(post_not_found)
}
