//! What moderators set for a thread.

use axum::Json;
use serde::{Deserialize, Serialize};
use serde_with::rust::double_option;
use teahouse_api::{
    Api, Caller, Problem, Result,
    extract::{Body, Id},
    views::post_not_found,
};
use teahouse_domain::{
    CommentId, Invalid, Policy, PostId, Role, Status,
    comments::Comment,
    moderation::AuditAction,
    posts::{Post, ThreadSettings},
};
use teahouse_store::Read;
use utoipa::ToSchema;

/// A field that is left out keeps its value.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ThreadEdit {
    locked: Option<bool>,
    #[schema(maximum = 86400)]
    slow_mode_seconds: Option<u32>,
    /// Up to 5 published top-level comments, in place of those pinned now.
    pinned: Option<Vec<CommentId>>,
    /// Which comments are reviewed first. Null goes by the section and the site.
    #[serde(default, with = "double_option", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Policy>)]
    review: Option<Option<Policy>>,
}

impl ThreadEdit {
    fn over(&self, settings: ThreadSettings) -> ThreadSettings {
        ThreadSettings {
            locked: self.locked.unwrap_or(settings.locked),
            slow_mode_seconds: self.slow_mode_seconds.unwrap_or(settings.slow_mode_seconds),
            pinned: self.pinned.clone().unwrap_or(settings.pinned),
            review: self.review.unwrap_or(settings.review),
        }
    }
}

/// Lock a thread, slow it, pin comments in it or have them reviewed first. Needs `moderator` or `service`.
#[utoipa::path(patch, path = "/v1/posts/{id}/thread", tag = "posts", security(("token" = [])),
    params(("id" = String, Path)), request_body = ThreadEdit,
    responses((status = 200, description = "The thread's settings", body = ThreadSettings)))]
pub async fn edit_thread(
    api: Api,
    caller: Caller,
    Id(id): Id<PostId>,
    Body(edit): Body<ThreadEdit>,
) -> Result<Json<ThreadSettings>> {
    if !caller.roles.is_staff() {
        caller.require(Role::Moderator)?;
    }
    let asked = edit.over(ThreadSettings::default());
    asked.check()?;
    let (slot, comments) = tokio::try_join!(
        api.store.load::<Post>(&id),
        api.store.get_many::<Comment>(&asked.pinned, Read::Strong)
    )?;
    let can_be_pinned = |Comment { head, content, .. }: &Comment| {
        head.post_id == id && head.parent_id.is_none() && content.is_published()
    };
    if let Some(pin) = asked.pinned.iter().find(|pin| !comments.get(pin).is_some_and(can_be_pinned))
    {
        let detail = format!("pinned: `{pin}` is not a published top-level comment of this post");
        return Err(Invalid::new("invalid_pin", detail).into());
    }
    let audit = caller.audited(AuditAction::EditThread, id, serde_json::to_string(&edit).ok());
    let edited = api.store.revise_and_write(slot, &caller.stamp, audit, |post| {
        let post = post.filter(|post| post.content.status() != Status::Deleted);
        let post = post.ok_or_else(post_not_found)?;
        Ok::<_, Problem>(Some(Post { thread: edit.over(post.thread.clone()), ..post }))
    });
    Ok(Json(edited.await?.ok_or_else(post_not_found)?.thread))
}
