//! Answers `If-None-Match` on a thread from its post's card, which changes whenever the thread does.

use axum::response::Response;
use teahouse_api::{
    Result,
    etag::KnownTags,
    views::{Extent, LoadedPost},
};
use teahouse_domain::{PostId, operations::Degrade};

use crate::reader::Reader;

/// The version names the post, so that a poll by an article's URL need not look that up.
pub async fn version(
    reader: &Reader,
    known: &KnownTags,
    post: &LoadedPost,
    level: Degrade,
) -> Result<Option<String>> {
    // At this level a page may be older than its card says.
    if post.changed_at.is_none() || level >= Degrade::STALE_LISTS {
        return Ok(None);
    }
    let version = known.version(reader, level, [post.changed_at]).await?;
    Ok(version.map(|version| format!("{}-{version}", post.post.head.id)))
}

/// The answer to a poll, if nothing has changed.
pub async fn unchanged(reader: &Reader, known: &KnownTags) -> Result<Option<Response>> {
    let post_of = |version: &str| version.split_once('-')?.0.parse::<PostId>().ok();
    let Some(id) = known.versions().find_map(post_of) else { return Ok(None) };
    let ids = [id];
    let reads = async { tokio::try_join!(reader.load_posts(&ids, Extent::Excerpt), reader.site()) };
    let (controls, (posts, _)) = reader.api.beside_controls(reads).await?;
    let Some(post) = posts.get(&id) else { return Ok(None) };
    known.unchanged(version(reader, known, post, controls.degrade).await?.as_deref())
}
