//! Caches whole answers to anonymous readers, for three seconds here and for one in a CDN.

use std::sync::Arc;

use axum::{
    Extension,
    body::{Bytes, to_bytes},
    extract::Request,
    http::{HeaderMap, HeaderValue, StatusCode, header, response::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use teahouse_api::{Api, Problem, Result, Viewer};
use teahouse_domain::operations::Degrade;
use teahouse_runtime::ShortCache;

const CACHE_BYTES: usize = 8 << 20;
/// An allowance for each answer's headers.
const OVERHEAD_BYTES: usize = 1_024;
/// Without the last part, CloudFront would serve removed text while the origin fails.
const SHARED_FOR_A_SECOND: &str = "public, max-age=1, stale-if-error=0";

struct Answer {
    head: Parts,
    body: Bytes,
    level: Degrade,
    url_bytes: usize,
}

/// Cached answers by URL. A 404 is cached too.
pub struct Answers(ShortCache<String, Arc<Answer>>);

impl Default for Answers {
    fn default() -> Self {
        Self(ShortCache::weighed(CACHE_BYTES, |it| it.body.len() + it.url_bytes + OVERHEAD_BYTES))
    }
}

pub async fn cache_anonymous(
    Extension(api): Extension<Api>,
    Extension(answers): Extension<Arc<Answers>>,
    viewer: Viewer,
    request: Request,
    next: Next,
) -> Result<Response> {
    if viewer.user().is_some() {
        return Ok(next.run(request).await);
    }
    let url = request.uri().to_string();
    let now = api.clock.now();
    let known_tags = request.headers().get(header::IF_NONE_MATCH).cloned();
    if let Some(answer) = answers.0.get(&url, now)
        && answer.level == api.controls().await?.degrade
    {
        api.metrics.put("CommentCacheHit", 1.0, "None");
        return Ok(answer.response(known_tags));
    }
    api.metrics.put("CommentCacheHit", 0.0, "None");
    let response = next.run(request).await;
    // A request that was refused before it read the level cost nothing, so it is not cached.
    let level = api.known_level(now).filter(|_| is_worth_keeping(response.status()));
    let Some(level) = level else { return Ok(response) };

    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(Problem::internal)?;
    head.headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(SHARED_FOR_A_SECOND));
    head.headers.insert(header::VARY, HeaderValue::from_static("authorization"));
    if head.status == StatusCode::OK {
        let digest = Sha256::digest(&body);
        let tag = format!("\"{}\"", hex::encode(digest.get(..16).unwrap_or_default()));
        head.headers.insert(header::ETAG, tag.try_into().map_err(Problem::internal)?);
    }
    let answer = Arc::new(Answer { head, body, level, url_bytes: url.len() });
    answers.0.put(url, answer.clone(), now);
    Ok(answer.response(known_tags))
}

fn is_worth_keeping(status: StatusCode) -> bool {
    matches!(status, StatusCode::OK | StatusCode::NOT_FOUND)
}

impl Answer {
    fn response(&self, known_tags: Option<HeaderValue>) -> Response {
        let mut head = self.head.clone();
        if known_tags.is_some_and(|tags| is_among(&head.headers, &tags) == Some(true)) {
            head.headers.remove(header::CONTENT_TYPE);
            head.headers.remove(header::CONTENT_LENGTH);
            return (StatusCode::NOT_MODIFIED, head.headers).into_response();
        }
        Response::from_parts(head, self.body.clone().into())
    }
}

/// A CDN that compresses a body weakens its tag.
fn is_among(headers: &HeaderMap, known_tags: &HeaderValue) -> Option<bool> {
    let tag = headers.get(header::ETAG)?;
    let mut known = known_tags.to_str().ok()?.split(',').map(str::trim);
    Some(known.any(|it| it == "*" || it.trim_start_matches("W/") == tag))
}
