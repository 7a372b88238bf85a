//! What `sort=for_you` knows of a reader.

use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Problem, Result, extract::Body};
use teahouse_domain::{
    CommentId, Target, check_length,
    semantics::{EmbedJob, EmbedTask, Interests, KEPT_SIGNALS, SignalKind},
};
use teahouse_store::Read;
use utoipa::ToSchema;

const MAX_READS: usize = 100;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reads {
    /// In the order in which they were read. The last 10 count.
    #[schema(max_items = 100)]
    comments: Vec<CommentId>,
}

/// Report comments that you read with interest, for `sort=for_you`. It can be repeated freely.
#[utoipa::path(post, path = "/v1/me/reads", tag = "users", security(("token" = [])),
    request_body = Reads, responses((status = 204, description = "Taken")))]
pub async fn report_reads(
    api: Api,
    Caller { user, stamp, .. }: Caller,
    Body(Reads { mut comments }): Body<Reads>,
) -> Result<StatusCode> {
    check_length("invalid_field", "comments", comments.len(), MAX_READS)?;
    let comments = comments.split_off(comments.len().saturating_sub(KEPT_SIGNALS));
    if let Some(queue) = api.host.optional_queue("EMBED_QUEUE_URL").filter(|_| !comments.is_empty())
    {
        let task = EmbedTask::NoteReads { user, comments, at: stamp.changed_at };
        queue.send(&[EmbedJob { trace_id: stamp.trace_id, task }]).await?;
    }
    Ok(StatusCode::NO_CONTENT)
}

/// Each has at most 10, the latest first.
#[derive(Serialize, ToSchema)]
#[schema(as = Interests)]
pub struct InterestsView {
    /// Posts and comments.
    liked: Vec<Target>,
    read: Vec<Target>,
}

/// See what your interests are made of.
#[utoipa::path(get, path = "/v1/me/interests", tag = "users", security(("token" = [])),
    responses((status = 200, description = "Your latest likes and reads", body = InterestsView)))]
pub async fn get_interests(api: Api, caller: Caller) -> Result<Json<InterestsView>> {
    let own: Interests = api.store.get(&caller.user, Read::Strong).await?.unwrap_or_default();
    Ok(Json(InterestsView {
        liked: own.targets(SignalKind::Like),
        read: own.targets(SignalKind::Read),
    }))
}

/// Reset your interests. Your likes stay, and only later ones count.
#[utoipa::path(delete, path = "/v1/me/interests", tag = "users", security(("token" = [])),
    responses((status = 204, description = "Reset")))]
pub async fn reset_interests(api: Api, caller: Caller) -> Result<StatusCode> {
    let reset = |_| Ok::<_, Problem>(Some(Interests::reset(caller.stamp.changed_at)));
    api.store.revise(api.store.load(&caller.user).await?, &caller.stamp, reset).await?;
    Ok(StatusCode::NO_CONTENT)
}
