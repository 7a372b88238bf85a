//! What one viewer adds to the anonymous page of a thread.

use axum::Json;
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Caller, Problem, Result,
    extract::{Id, Query, check_count},
    paging::{Page, PageQuery},
    views::CommentView,
};
use teahouse_domain::{CommentId, Invalid, PostId, Target, comments::CommentList};
use teahouse_store::{Order, comments::CommentListing};
use utoipa::{IntoParams, ToSchema};

use crate::reader::Reader;

const MAX_STATE_IDS: usize = 200;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct StateQuery {
    /// Up to 200 comment IDs, with commas between them.
    #[serde(default)]
    comments: String,
}

#[derive(Serialize, ToSchema)]
pub struct ViewerState {
    /// Those of the comments, and the post, that you like.
    liked: Vec<Target>,
    /// Those of the comments whose authors you mute, or are across a block from.
    hidden: Vec<CommentId>,
    /// Your top-level comments here, newest first, in any status.
    own: Page<CommentView>,
}

/// Get what an anonymous page of a thread lacks, so that the page itself can come from a CDN.
#[utoipa::path(get, path = "/v1/posts/{id}/viewer-state", tag = "comments", security(("token" = [])),
    params(("id" = String, Path), StateQuery, PageQuery),
    responses((status = 200, description = "Your part in the thread", body = ViewerState)))]
pub async fn get_viewer_state(
    caller: Caller,
    mut reader: Reader,
    Id(post): Id<PostId>,
    Query(StateQuery { comments }): Query<StateQuery>,
    query: PageQuery,
) -> Result<Json<ViewerState>> {
    let ids = comments.split(',').map(str::trim).filter(|id| !id.is_empty()).map(str::parse);
    let ids: Vec<CommentId> = ids
        .collect::<Result<_, Invalid>>()
        .map_err(|cause| Problem::invalid_query(format!("comments: {cause}")))?;
    check_count("comments", ids.len().max(1), MAX_STATE_IDS)?;
    let listing = CommentListing { list: CommentList::Thread(post), order: Order::Descending };
    let (stored, _) = reader.load_thread(post, &listing.list).await?;

    let targets: Vec<_> =
        ids.iter().copied().map(Target::Comment).chain([Target::Post(post)]).collect();
    let views = reader.views();
    let own = listing.own(&caller.user);
    let (mut liked, hidden, own) = tokio::try_join!(
        reader.unless_hidden(&stored, views.liked(targets.clone())),
        views.hidden_among(&ids),
        reader.api.page(&own, &query, |ids| async move { views.thread_comments(&ids, None).await }),
    )?;
    let liked = targets.into_iter().filter(|target| liked.remove(target)).collect();
    Ok(Json(ViewerState { liked, hidden, own }))
}
