//! The host's verdict on a post's media.

use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Caller, Problem, Result,
    extract::{Body, Id},
    views::post_not_found,
};
use teahouse_domain::{
    PostId, Role, Verdict, ensure_field,
    posts::{MediaVerdict, Post},
    text,
};
use teahouse_store::Read;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Media {
    /// Of the latest revision's images, audio and video, and then of the images in its text.
    urls: Vec<String>,
    /// Whether a verdict would now be taken.
    waiting: bool,
}

/// Get the media of a post, published or not. Needs `service`.
#[utoipa::path(get, path = "/v1/posts/{id}/media", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, description = "The media", body = Media)))]
pub async fn get_media(api: Api, caller: Caller, Id(id): Id<PostId>) -> Result<Json<Media>> {
    caller.require(Role::Service)?;
    let post = api.store.get::<Post>(&id, Read::Strong).await?.ok_or_else(post_not_found)?;
    let urls = post.content.latest_body().ok_or_else(post_not_found)?.media_urls();
    Ok(Json(Media { urls, waiting: post.takes_media_verdict() }))
}

/// Needs a verdict, a transcript or both.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Judgement {
    /// Those that were judged, as they were given.
    urls: Vec<String>,
    verdict: Option<Verdict>,
    /// It is screened as the post's text is, and shown to moderators alone.
    transcript: Option<String>,
}

/// Give a verdict on a post's media, or its transcript. The post is then screened again. Needs `service`.
#[utoipa::path(put, path = "/v1/posts/{id}/media", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path)), request_body = Judgement, responses((status = 204, description = "Taken, now or before")))]
pub async fn judge_media(
    api: Api,
    caller: Caller,
    Id(id): Id<PostId>,
    Body(Judgement { urls, verdict, transcript }): Body<Judgement>,
) -> Result<StatusCode> {
    caller.require(Role::Service)?;
    ensure_field!(
        verdict.is_some() || transcript.is_some(),
        "verdict, transcript: give at least one"
    );
    transcript
        .iter()
        .try_for_each(|transcript| text::TRANSCRIPT.check("transcript", transcript))?;
    let verdict = Some(MediaVerdict {
        media: MediaVerdict::fingerprint(&urls),
        verdict: verdict.unwrap_or(Verdict::Allow),
        transcript,
    });
    let judging = api.store.revise(api.store.load::<Post>(&id).await?, &caller.stamp, |post| {
        let mut post = post.ok_or_else(post_not_found)?;
        if post.content.latest_body().ok_or_else(post_not_found)?.media_urls() != urls {
            let detail = "urls: are not the post's media as it now is";
            return Err(Problem::conflict("media_changed", detail));
        }
        if post.media_verdict != verdict {
            if !post.takes_media_verdict() {
                let detail = "id: this post's media is already judged, or let through";
                return Err(Problem::conflict("not_waiting", detail));
            }
            post.media_verdict.clone_from(&verdict);
            post.content.resubmit();
        }
        Ok(Some(post))
    });
    judging.await.map(|_| StatusCode::NO_CONTENT)
}
