//! What the caller has liked.

use std::collections::HashMap;

use axum::Json;
use serde::Serialize;
use teahouse_api::{
    Api, Caller, Result,
    paging::{Page, PageQuery},
    views::{CommentView, PostView, Views},
};
use teahouse_domain::{Target, people::ListKind};
use teahouse_store::Listing;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Liked {
    Post(Box<PostView>),
    Comment(Box<CommentView>),
}

/// List the posts and comments that you like, most recently liked first.
#[utoipa::path(get, path = "/v1/me/likes", tag = "likes", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of posts and comments", body = Page<Liked>)))]
pub async fn list_my_likes(
    api: Api,
    caller: Caller,
    query: PageQuery,
) -> Result<Json<Page<Liked>>> {
    let viewer = caller.as_viewer();
    let listing = Listing::likes_by(&caller.user);
    api.page(&listing, &query, |targets| liked(api.views(&viewer), targets)).await.map(Json)
}

async fn liked(views: Views<'_>, targets: Vec<Target>) -> Result<HashMap<Target, Liked>> {
    let mut post_ids = Vec::new();
    let mut comment_ids = Vec::new();
    for target in targets {
        match target {
            Target::Post(id) => post_ids.push(id),
            Target::Comment(id) => comment_ids.push(id),
        }
    }
    let (posts, comments) = tokio::try_join!(
        views.posts(post_ids, ListKind::Mixed),
        views.scattered_comments(comment_ids)
    )?;
    let posts = posts.into_iter().map(|(id, post)| (Target::Post(id), Liked::Post(post.into())));
    let comments =
        comments.into_iter().map(|(id, it)| (Target::Comment(id), Liked::Comment(it.into())));
    Ok(posts.chain(comments).collect())
}
