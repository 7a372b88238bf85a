//! Other users' outboxes, read through a short cache that all readers share.

use std::sync::Arc;

use jiff::Timestamp;
use teahouse_domain::UserId;
use teahouse_runtime::ShortCache;
use teahouse_store::{Listing, Position, Result, Slice, Store, timelines::TimelineEntry};

/// Each has at most 100 entries and usually 20, so the cache takes a few megabytes.
const CACHED_AUTHORS: usize = 2_000;

/// The newest entries of each outbox.
#[derive(Clone)]
pub struct RecentPosts(Arc<ShortCache<UserId, Slice<TimelineEntry>>>);

impl Default for RecentPosts {
    fn default() -> Self {
        Self(Arc::new(ShortCache::new(CACHED_AUTHORS)))
    }
}

impl RecentPosts {
    /// Reads at least `wanted` entries after `after`, if there are that many.
    pub async fn read(
        &self,
        store: &Store,
        author: &UserId,
        after: Option<&Position>,
        wanted: usize,
        now: Timestamp,
    ) -> Result<Slice<TimelineEntry>> {
        if let Some(mut top) = self.0.get(author, now) {
            top.entries.retain(|entry| after.is_none_or(|after| entry.position < *after));
            if top.entries.len() >= wanted || top.resume_after.is_none() {
                return Ok(top);
            }
        }
        let slice = store.list(&Listing::outbox(author), after, wanted).await?;
        if after.is_none() {
            self.0.put(author.clone(), slice.clone(), now);
        }
        Ok(slice)
    }
}
