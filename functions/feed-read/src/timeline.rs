//! The follow timeline.

use axum::{Json, extract::State};
use serde::Serialize;
use teahouse_api::{
    Api, Caller, Result,
    extract::Query,
    paging::{Page, PageQuery},
    views::PostView,
};
use teahouse_store::Listing;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Timeline {
    #[serde(flatten)]
    page: Page<PostView>,
    /// Whether older entries are still being restored.
    rebuilding: bool,
}

/// Your own and followed accounts' posts, newest first.
#[utoipa::path(get, path = "/v1/timeline", tag = "timeline", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of the timeline", body = Timeline)))]
pub async fn get_timeline(
    State(api): State<Api>,
    caller: Caller,
    Query(query): Query<PageQuery>,
) -> Result<Json<Timeline>> {
    let (viewer, listing) = (caller.as_viewer(), Listing::inbox(&caller.user));
    let (views, reader) = (api.views(&viewer), &caller.user);
    let page = api.page(&listing, &query, |ids| async move {
        let posts = views.published_posts(&ids).await?;
        let authors: Vec<_> = posts.iter().map(|post| post.head.author.clone()).collect();
        let (mut posts, followed) =
            tokio::try_join!(views.present_posts(&posts), views.followed(&authors))?;
        posts.retain(|_, post| post.author.id == *reader || followed.contains(&post.author.id));
        Ok(posts)
    });
    Ok(Json(Timeline { page: page.await?, rebuilding: false }))
}
