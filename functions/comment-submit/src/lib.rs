//! Accepts, edits and deletes comments. No request writes a shared row, so a spike on one post
//! has no hot key here.

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use teahouse_api::{
    Api, Caller, Problem, Result, Routes,
    creation::{Creation, IdempotencyKey},
    extract::{Body, Id},
    views::{CommentView, check_open, comment_not_found, not_the_author, post_not_found},
};
use teahouse_domain::{
    Invalid,
    comment::{Comment, CommentBody, CommentHead},
    content::{Content, Origin, Status},
    ids::{CircleId, CommentId, PostId},
    post::Post,
    roles::Role,
    tie::Venue,
};
use teahouse_store::Read;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(create_comment)).routes(routes!(edit_comment, delete_comment))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewComment {
    /// Markdown.
    text: String,
    /// The comment that this one replies to.
    parent_id: Option<CommentId>,
    /// A reply is always in its parent's circle.
    circle: Option<CircleId>,
}

/// Submit a comment or a reply.
#[utoipa::path(post, path = "/v1/posts/{id}/comments", tag = "comments", security(("token" = [])),
    params(("id" = String, Path), IdempotencyKey), request_body = NewComment,
    responses((status = 202, description = "Accepted for screening", body = CommentView)))]
async fn create_comment(
    State(api): State<Api>,
    caller: Caller,
    Id(post_id): Id<PostId>,
    Creation { body: new, attempt }: Creation<NewComment>,
) -> Result<(StatusCode, Json<CommentView>)> {
    let body = CommentBody { text: new.text.clone() };
    body.check()?;
    let id = CommentId::for_request(&caller.user, &attempt.key);
    let (viewer, ids, authors) = (caller.as_viewer(), [id], [caller.user.clone()]);
    let (slot, head, context) = tokio::join!(
        attempt.slot::<Comment>(&api.store, &id),
        place_in_thread(&api, &caller, id, post_id, &new),
        api.views(&viewer).comment_context(&ids, &authors, Venue::Link),
    );
    let (slot, context) = (slot?, context?);
    let comment = match slot.fact() {
        // A repeat gets its answer even if what it replied to has gone since.
        Some(first) => first.clone(),
        None => {
            let content = Content::new(Status::Pending, body);
            let comment = Comment { head: head?, content, request: attempt.fingerprint.clone() };
            api.store.create(slot, &caller.stamp, comment).await?
        }
    };
    attempt.check_same_as(&comment.request)?;
    Ok((StatusCode::ACCEPTED, Json(context.view(&comment))))
}

fn parent_not_found() -> Problem {
    Problem::not_found("parent_not_found", "parent_id: this post has no such comment")
}

async fn place_in_thread(
    api: &Api,
    caller: &Caller,
    id: CommentId,
    post_id: PostId,
    new: &NewComment,
) -> Result<CommentHead> {
    let (post, mut parents) = tokio::try_join!(
        api.store.get::<Post>(&post_id, Read::Strong),
        api.store.get_many::<Comment>(new.parent_id.as_slice(), Read::Strong),
    )?;
    let post = post.ok_or_else(post_not_found)?;
    check_open(post.content.status(), &post.head.author, &caller.user, post_not_found)?;
    let (recipient, circle) = match new.parent_id {
        None => (post.head.author.clone(), new.circle.clone()),
        Some(parent_id) => {
            let parent = parents.remove(&parent_id).filter(|parent| parent.head.post_id == post_id);
            let Comment { head, content, .. } = parent.ok_or_else(parent_not_found)?;
            check_open(content.status(), &head.author, &caller.user, parent_not_found)?;
            if new.circle.is_some() && new.circle != head.circle {
                let detail = "circle: a reply must be in its parent's circle";
                return Err(Invalid::new("circle_mismatch", detail).into());
            }
            (head.author, head.circle)
        }
    };
    let addressed = [post.head.author, recipient.clone()];
    api.views(&caller.as_viewer()).ties(&addressed).await?.check_unblocked()?;
    Ok(CommentHead {
        id,
        post_id,
        parent_id: new.parent_id,
        circle,
        author: caller.user.clone(),
        recipient,
        created_at: caller.stamp.changed_at,
        origin: Origin::Live,
    })
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct CommentEdit {
    text: String,
}

/// Edit your comment. Others read the last approved revision until this one is screened.
#[utoipa::path(patch, path = "/v1/comments/{id}", tag = "comments", security(("token" = [])),
    params(("id" = String, Path)), request_body = CommentEdit,
    responses((status = 200, description = "The comment with your edit", body = CommentView)))]
async fn edit_comment(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<CommentId>,
    Body(CommentEdit { text }): Body<CommentEdit>,
) -> Result<Json<CommentView>> {
    let body = CommentBody { text };
    body.check()?;
    let (viewer, ids, authors) = (caller.as_viewer(), [id], [caller.user.clone()]);
    let (slot, context) = tokio::join!(
        api.store.load::<Comment>(&id),
        api.views(&viewer).comment_context(&ids, &authors, Venue::Link)
    );
    let context = context?;
    let edited = api.store.revise(slot?, &caller.stamp, |comment| {
        let comment = comment.filter(|comment| comment.content.status() != Status::Deleted);
        let mut comment = comment.ok_or_else(comment_not_found)?;
        if comment.head.author != caller.user {
            return Err(not_the_author(comment.content.status(), comment_not_found));
        }
        comment.content.edit(body.clone());
        Ok(Some(comment))
    });
    Ok(Json(context.view(&edited.await?.ok_or_else(comment_not_found)?)))
}

/// Delete your comment or, as a moderator, anyone's. Its replies stay.
#[utoipa::path(delete, path = "/v1/comments/{id}", tag = "comments", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Deleted, now or before")))]
async fn delete_comment(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<CommentId>,
) -> Result<StatusCode> {
    let slot = api.store.load::<Comment>(&id).await?;
    let deleted = api.store.revise(slot, &caller.stamp, |comment| {
        let mut comment = comment.ok_or_else(comment_not_found)?;
        if comment.head.author != caller.user && !caller.roles.include(Role::Moderator) {
            return Err(not_the_author(comment.content.status(), comment_not_found));
        }
        comment.content.delete();
        Ok(Some(comment))
    });
    deleted.await.map(|_| StatusCode::NO_CONTENT)
}
