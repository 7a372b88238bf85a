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
    like::{Like, LikeHead},
    post::Post,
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
    let author = async {
        let author = author_of_post(&api, &caller, id).await?;
        check_unblocked(&api, &caller, &author).await.map(|()| author)
    };
    like(&api, &caller, Target::Post(id), author).await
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
    tokio::try_join!(
        author_of_post(api, caller, comment.head.post_id),
        check_unblocked(api, caller, &comment.head.author),
    )?;
    Ok(comment.head.author)
}

async fn check_unblocked(api: &Api, caller: &Caller, author: &UserId) -> Result<()> {
    api.views(&caller.as_viewer()).ties(std::slice::from_ref(author)).await?.check_unblocked()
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
    let (slot, stamp) = (api.store.load::<Like>(&(caller.user, target)).await?, &caller.stamp);
    let switch_off = |like: Option<Like>| {
        Ok::<_, Problem>(like.map(|like| like.switched(false, stamp.changed_at)))
    };
    api.store.revise(slot, stamp, switch_off).await.map(|_| StatusCode::NO_CONTENT)
}
