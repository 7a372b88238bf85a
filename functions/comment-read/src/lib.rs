//! Serves comments and their lists.

use axum::{Json, extract::State};
use serde::Deserialize;
use teahouse_api::{
    Api, Caller, Result, Routes, Viewer,
    extract::{Id, Query},
    paging::{Page, PageQuery},
    views::{CommentView, post_not_found},
};
use teahouse_domain::{
    content::Status,
    ids::{CommentId, PostId},
};
use teahouse_store::{Listing, Order};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_comments))
        .routes(routes!(get_comment))
        .routes(routes!(list_replies))
        .routes(routes!(list_my_comments))
}

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    New,
    Old,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SortQuery {
    #[serde(default)]
    #[param(inline)]
    sort: Sort,
}

/// List a post's top-level comments.
#[utoipa::path(get, path = "/v1/posts/{id}/comments", tag = "comments",
    params(("id" = String, Path), SortQuery, PageQuery),
    responses((status = 200, description = "A page of comments", body = Page<CommentView>)))]
async fn list_comments(
    State(api): State<Api>,
    viewer: Viewer,
    Id(id): Id<PostId>,
    Query(SortQuery { sort }): Query<SortQuery>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<CommentView>>> {
    let order = match sort {
        Sort::New => Order::Descending,
        Sort::Old => Order::Ascending,
    };
    let (views, listing) = (api.views(&viewer), Listing::thread(id, order));
    let (post, page) = tokio::try_join!(
        views.visible_post(id),
        api.page(&listing, &query, |ids| views.thread_comments(ids)),
    )?;
    if post.content.status() == Status::Deleted {
        return Err(post_not_found());
    }
    Ok(Json(page))
}

/// Get a comment.
#[utoipa::path(get, path = "/v1/comments/{id}", tag = "comments", params(("id" = String, Path)),
    responses((status = 200, description = "The comment, or its tombstone", body = CommentView)))]
async fn get_comment(
    State(api): State<Api>,
    viewer: Viewer,
    Id(id): Id<CommentId>,
) -> Result<Json<CommentView>> {
    api.views(&viewer).comment(id).await.map(Json)
}

/// List a comment's direct replies, oldest first.
#[utoipa::path(get, path = "/v1/comments/{id}/replies", tag = "comments",
    params(("id" = String, Path), PageQuery),
    responses((status = 200, description = "A page of replies", body = Page<CommentView>)))]
async fn list_replies(
    State(api): State<Api>,
    viewer: Viewer,
    Id(id): Id<CommentId>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<CommentView>>> {
    let (views, listing) = (api.views(&viewer), Listing::replies(id));
    let (_parent, page) = tokio::try_join!(
        views.comment(id),
        api.page(&listing, &query, |ids| views.thread_comments(ids))
    )?;
    Ok(Json(page))
}

/// List your comments, newest first, pending ones included.
#[utoipa::path(get, path = "/v1/me/comments", tag = "comments", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of comments", body = Page<CommentView>)))]
async fn list_my_comments(
    State(api): State<Api>,
    caller: Caller,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<CommentView>>> {
    let (viewer, listing) = (caller.as_viewer(), Listing::comments_by(&caller.user));
    api.page(&listing, &query, |ids| api.views(&viewer).scattered_comments(ids)).await.map(Json)
}
