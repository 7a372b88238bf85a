//! Likes on posts and comments.

use axum::{extract::State, http::StatusCode};
use teahouse_api::{
    Api, Caller, Problem, Result,
    extract::Id,
    views::{check_open, comment_not_found, post_not_found},
};
use teahouse_domain::{
    comment::Comment,
    content::Origin,
    ids::{CommentId, PostId, Target, UserId},
    post::Post,
    relation::{Like, LikeHead},
};
use teahouse_store::Read;

/// Like a post.
#[utoipa::path(put, path = "/v1/posts/{id}/like", tag = "likes", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Liked, now or before")))]
pub async fn like_post(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<PostId>,
) -> Result<StatusCode> {
    like(&api, &caller, Target::Post(id), author_of_post(&api, &caller, id)).await
}

/// Take back a like on a post.
#[utoipa::path(delete, path = "/v1/posts/{id}/like", tag = "likes", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Not liked any more")))]
pub async fn unlike_post(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<PostId>,
) -> Result<StatusCode> {
    unlike(&api, caller, Target::Post(id)).await
}

/// Like a comment.
#[utoipa::path(put, path = "/v1/comments/{id}/like", tag = "likes", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Liked, now or before")))]
pub async fn like_comment(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<CommentId>,
) -> Result<StatusCode> {
    like(&api, &caller, Target::Comment(id), author_of_comment(&api, &caller, id)).await
}

/// Take back a like on a comment.
#[utoipa::path(delete, path = "/v1/comments/{id}/like", tag = "likes", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Not liked any more")))]
pub async fn unlike_comment(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<CommentId>,
) -> Result<StatusCode> {
    unlike(&api, caller, Target::Comment(id)).await
}

async fn author_of_post(api: &Api, caller: &Caller, id: PostId) -> Result<UserId> {
    let post = api.store.get::<Post>(&id, Read::Strong).await?.ok_or_else(post_not_found)?;
    check_open(post.content.status(), &post.head.author, &caller.user, post_not_found)?;
    Ok(post.head.author)
}

async fn author_of_comment(api: &Api, caller: &Caller, id: CommentId) -> Result<UserId> {
    let comment =
        api.store.get::<Comment>(&id, Read::Strong).await?.ok_or_else(comment_not_found)?;
    check_open(comment.content.status(), &comment.head.author, &caller.user, comment_not_found)?;
    author_of_post(api, caller, comment.head.post_id).await?;
    Ok(comment.head.author)
}

async fn like(
    api: &Api,
    caller: &Caller,
    target: Target,
    author: impl Future<Output = Result<UserId>>,
) -> Result<StatusCode> {
    let (id, now) = ((caller.user.clone(), target), caller.stamp.changed_at);
    let (slot, recipient) = tokio::join!(api.store.load::<Like>(&id), author);
    let head = LikeHead {
        user: id.0,
        target,
        recipient: recipient?,
        created_at: now,
        origin: Origin::Live,
    };
    let switch_on = |like| Ok::<_, Problem>(Some(Like::switched_on(like, head.clone(), now)));
    api.store.revise(slot?, &caller.stamp, switch_on).await.map(|_| StatusCode::NO_CONTENT)
}

async fn unlike(api: &Api, caller: Caller, target: Target) -> Result<StatusCode> {
    api.store.switch_off::<LikeHead>(&(caller.user, target), &caller.stamp).await?;
    Ok(StatusCode::NO_CONTENT)
}
