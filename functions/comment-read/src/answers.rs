//! Caches whole answers to anonymous readers, for three seconds here and for one in a CDN.

use std::sync::Arc;

use axum::{
    Extension,
    body::{Bytes, to_bytes},
    extract::Request,
    http::{HeaderMap, HeaderValue, StatusCode, header, response::Parts},
    middleware::Next,
    response::Response,
};
use sha2::{Digest, Sha256};
use teahouse_api::{
    Api, Problem, Result, Viewer,
    etag::{KnownTags, not_modified},
};
use teahouse_domain::{Fingerprint, operations::Degrade};
use teahouse_runtime::{RequestRates, ShortCache};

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
pub struct Answers {
    by_url: ShortCache<String, Arc<Answer>>,
    request_rates: RequestRates<Fingerprint>,
}

impl Default for Answers {
    fn default() -> Self {
        Self {
            by_url: ShortCache::weighed(CACHE_BYTES, |it| {
                it.body.len() + it.url_bytes + OVERHEAD_BYTES
            }),
            request_rates: RequestRates::default(),
        }
    }
}

pub async fn cache_anonymous(
    Extension(api): Extension<Api>,
    Extension(answers): Extension<Arc<Answers>>,
    viewer: Viewer,
    known: KnownTags,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    if viewer.user().is_some() {
        return Ok(next.run(request).await);
    }
    let url = request.uri().to_string();
    let now = api.clock.now();
    let is_busy = answers.request_rates.is_busy(Fingerprint::of(&[&url]), now);
    if let Some(answer) = answers.by_url.get(&url, now)
        && answer.level == api.controls().await?.degrade
    {
        api.metrics.put("CommentCacheHit", 1.0, "None");
        return Ok(answer.response(&known));
    }
    api.metrics.put("CommentCacheHit", 0.0, "None");
    // When many poll, one whole answer that they can share costs less than a 304 for each.
    if is_busy {
        request.headers_mut().remove(header::IF_NONE_MATCH);
    }
    let mut response = next.run(request).await;
    if response.status() == StatusCode::NOT_MODIFIED {
        allow_sharing(response.headers_mut());
    }
    // A request that was refused before it read the level cost nothing, so it is not cached.
    let level = api.known_level(now).filter(|_| is_worth_keeping(response.status()));
    let Some(level) = level else { return Ok(response) };

    let (mut head, body) = response.into_parts();
    let body = to_bytes(body, usize::MAX).await.map_err(Problem::internal)?;
    allow_sharing(&mut head.headers);
    if head.status == StatusCode::OK && !head.headers.contains_key(header::ETAG) {
        let digest = Sha256::digest(&body);
        let tag = format!("\"{}\"", hex::encode(digest.get(..16).unwrap_or_default()));
        head.headers.insert(header::ETAG, tag.try_into().map_err(Problem::internal)?);
    }
    let answer = Arc::new(Answer { head, body, level, url_bytes: url.len() });
    answers.by_url.put(url, answer.clone(), now);
    Ok(answer.response(&known))
}

fn is_worth_keeping(status: StatusCode) -> bool {
    matches!(status, StatusCode::OK | StatusCode::NOT_FOUND)
}

fn allow_sharing(headers: &mut HeaderMap) {
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(SHARED_FOR_A_SECOND));
    headers.insert(header::VARY, HeaderValue::from_static("authorization"));
}

impl Answer {
    fn response(&self, known: &KnownTags) -> Response {
        let head = self.head.clone();
        let tag = head.headers.get(header::ETAG).and_then(|tag| tag.to_str().ok());
        if tag.is_some_and(|tag| known.have_content_of(tag)) {
            return not_modified(head.headers);
        }
        Response::from_parts(head, self.body.clone().into())
    }
}
