//! The version of a timeline's first page, which a poll reads instead of the page.
//!
//! A pushed post, or the reader's own, shows in the newest entries. Edits, removals and pulled posts
//! leave no entry, so the site's state has one time for all of those. Counts are left out, or the
//! version would seldom last.

use jiff::Timestamp;
use teahouse_api::{Result, etag::KnownTags, views::Lists};
use teahouse_domain::{PostId, UserId};
use teahouse_store::{Listing, Slice, Store, timelines::TimelineEntry};

/// A post that arrives below these is late enough to get an echo at the top, unless the inbox is
/// so busy that the next post is not far off. With the longest IDs, they still fit in one read.
const COMPARED: usize = 8;

/// The newest entries of a reader's inbox and outbox.
#[derive(Debug)]
pub struct NewestEntries(Vec<(PostId, Option<Timestamp>)>);

impl NewestEntries {
    pub fn of(lists: [&Slice<TimelineEntry>; 2]) -> Self {
        let entries = lists.into_iter().flat_map(|slice| slice.entries.iter().take(COMPARED));
        Self(entries.map(|entry| (entry.value.post, entry.value.arrived_at)).collect())
    }

    pub async fn read(store: &Store, reader: &UserId) -> Result<Self> {
        let (inbox, outbox) = (Listing::inbox(reader), Listing::outbox(reader));
        let (pushed, own) = tokio::try_join!(
            store.list(&inbox, None, COMPARED),
            store.list(&outbox, None, COMPARED)
        )?;
        Ok(Self::of([&pushed, &own]))
    }

    pub async fn version(&self, known: &KnownTags, lists: &Lists) -> Result<Option<String>> {
        let arrivals = self.0.iter().map(|(_, arrived_at)| *arrived_at);
        let changes = Vec::from_iter(arrivals.chain([lists.site().await?.posts_changed_at]));
        known.version(lists, self, changes).await
    }
}
