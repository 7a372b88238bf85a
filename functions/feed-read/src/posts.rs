//! Single posts and authors' outboxes.

use axum::Json;
use teahouse_api::{
    Api, Result, Viewer,
    extract::Id,
    paging::{Page, PageQuery},
    views::{Extent, Lists, PostView, post_entries},
};
use teahouse_domain::{PostId, UserId, people::ListKind};
use teahouse_store::Listing;

/// Get a post. Its author can read it in any status.
#[utoipa::path(get, path = "/v1/posts/{id}", tag = "posts", params(("id" = String, Path)),
    responses((status = 200, description = "The post", body = PostView)))]
pub async fn get_post(api: Api, viewer: Viewer, Id(id): Id<PostId>) -> Result<Json<PostView>> {
    let views = api.views(&viewer);
    let post = views.visible_post(id).await?;
    views.post_context(&[&post.head]).await?.linked(&post).map(Json)
}

/// List a user's published posts, newest first.
#[utoipa::path(get, path = "/v1/users/{id}/posts", tag = "posts", params(("id" = String, Path), PageQuery),
    responses((status = 200, description = "A page of posts", body = Page<PostView>)))]
pub async fn list_user_posts(
    lists: Lists,
    Id(user): Id<UserId>,
    query: PageQuery,
) -> Result<Json<Page<PostView>>> {
    let lists = &lists;
    let listing = Listing::posts_by(&user);
    let page = lists.api.page_of_slices(&listing, &query, |slice| async move {
        lists.posts(&post_entries(&slice), ListKind::Profile, Extent::Whole, |_| true).await
    });
    let (_user, page, ()) = tokio::try_join!(lists.views().user(&user), page, lists.prepare())?;
    Ok(Json(page))
}
