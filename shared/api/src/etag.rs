//! Entity tags, with which a client asks whether a page has changed.
//!
//! A tag has the form `"content.version"`. The content is a hash of what the page shows. The version
//! is a hash of a few small rows that change whenever the page does, so comparing it is cheap.

use std::{convert::Infallible, fmt::Debug};

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, HeaderValue, StatusCode, header, request::Parts},
    response::{IntoResponse, Response},
};
use jiff::{SignedDuration, Timestamp};
use teahouse_domain::Fingerprint;

use crate::{Problem, Result, views::Lists};

/// For this long after a change, a cache or an eventual read may still give the page as it was.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_secs(4);

/// The tags in a request's `If-None-Match`.
pub struct KnownTags {
    tags: Vec<String>,
    url: String,
}

impl<S: Sync> FromRequestParts<S> for KnownTags {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Infallible> {
        let lists =
            parts.headers.get_all(header::IF_NONE_MATCH).iter().filter_map(|it| it.to_str().ok());
        let tags = lists.flat_map(|list| list.split(',')).map(|tag| tag.trim().to_owned());
        Ok(Self { tags: tags.collect(), url: parts.uri.to_string() })
    }
}

/// Splits a tag into its content and its version. A CDN that compresses a body weakens its tag.
fn parts_of(tag: &str) -> (&str, &str) {
    let bare = tag.trim_start_matches("W/").trim_matches('"');
    bare.split_once('.').unwrap_or((bare, ""))
}

pub fn not_modified(mut headers: HeaderMap) -> Response {
    headers.remove(header::CONTENT_TYPE);
    headers.remove(header::CONTENT_LENGTH);
    (StatusCode::NOT_MODIFIED, headers).into_response()
}

fn headers_with(tag: &str) -> Result<HeaderMap> {
    let tag = HeaderValue::from_str(tag).map_err(Problem::internal)?;
    Ok(HeaderMap::from_iter([(header::ETAG, tag)]))
}

impl KnownTags {
    pub fn versions(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(|tag| parts_of(tag).1).filter(|version| !version.is_empty())
    }

    /// Whether the client has the content that `tag` stands for.
    pub fn have_content_of(&self, tag: &str) -> bool {
        self.tags.iter().any(|known| known == "*" || parts_of(known).0 == parts_of(tag).0)
    }

    /// The answer to a poll, if the client has this version.
    pub fn unchanged(&self, version: Option<&str>) -> Result<Option<Response>> {
        let tag = self.tags.iter().find(|tag| Some(parts_of(tag).1) == version);
        tag.map(|tag| headers_with(tag.trim_start_matches("W/")).map(not_modified)).transpose()
    }

    /// Tags a page, or answers 304 with the new tag if the client has the same content.
    pub fn answer(
        &self,
        page: impl IntoResponse,
        content: &[&str],
        version: Option<&str>,
    ) -> Result<Response> {
        let content = Fingerprint::of(content);
        let tag = format!("\"{}.{}\"", content.as_str(), version.unwrap_or_default());
        let headers = headers_with(&tag)?;
        Ok(if self.have_content_of(&tag) {
            not_modified(headers)
        } else {
            (headers, page).into_response()
        })
    }

    /// The version of a page whose own rows say `state`, and last changed at `changes`. There is
    /// none while a change is so recent that the page may have been read without it.
    pub async fn version(
        &self,
        lists: &Lists,
        state: impl Debug,
        changes: impl IntoIterator<Item = Option<Timestamp>>,
    ) -> Result<Option<String>> {
        let (site, account) = tokio::try_join!(lists.site(), lists.own_account())?;
        let ties_changed_at = account.and_then(|slot| slot.fact()?.ties_changed_at);
        let mut changes = Vec::from_iter(changes);
        changes.extend([ties_changed_at, site.image_hosts_changed_at]);
        changes.extend(site.changed_authors.values().copied().map(Some));
        let is_settled =
            changes.iter().flatten().all(|at| lists.now.duration_since(*at).abs() >= SETTLED_AFTER);
        let viewer = (lists.viewer.user(), account.map(|slot| slot.version()));
        let version = Fingerprint::of(&[&self.url, &format!("{state:?} {changes:?} {viewer:?}")]);
        let is_usable = is_settled && site.is_upgraded() && !site.has_more_changed_authors;
        Ok(is_usable.then(|| version.as_str().to_owned()))
    }
}
