//! Polling with `?since=`, which goes by when posts arrive rather than when they were written.
//!
//! An entry gets its time before it is written, so each poll overlaps the one before it. The token
//! names the posts in the overlap that the client has already received.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_api::{Problem, Result, Services};
use teahouse_domain::{PostId, PostPosition, UserId, shifted, timelines::LATE_AFTER};
use teahouse_store::{Position, timelines::TimelineEntry};

/// This is longer than `fan-out` may run, plus the age of a cache.
const OVERLAP: SignedDuration = SignedDuration::from_mins(1);
/// This keeps the token under 1 KB. Beyond it, a poll repeats posts.
const MAX_SEEN: usize = 60;

#[derive(Serialize, Deserialize)]
pub struct Poll {
    arrived_after: Timestamp,
    seen: Vec<u32>,
}

fn short_id(PostId([a, b, c, d, ..]): PostId) -> u32 {
    u32::from_be_bytes([a, b, c, d])
}

fn purpose(reader: &UserId) -> String {
    format!("since/{reader}")
}

/// Whether the next poll will meet this entry again.
pub fn is_fresh(posting: &TimelineEntry, now: Timestamp) -> bool {
    posting.arrived_at > Some(shifted(now, -OVERLAP))
}

impl Poll {
    pub fn open(api: &Services, reader: &UserId, since: &str) -> Result<Self> {
        if let Ok(arrived_after) = since.parse() {
            return Ok(Self { arrived_after, seen: Vec::new() });
        }
        api.cursors.open("since", &purpose(reader), since).map_err(|_| {
            let forms = "a `next_since` of your timeline, or an RFC 3339 time with `+` as %2B";
            Problem::bad_request("invalid_cursor", format!("since: must be {forms}"))
        })
    }

    pub fn seal(&self, api: &Services, reader: &UserId) -> Result<String> {
        api.cursors.seal(&purpose(reader), self)
    }

    /// The next poll, after a first page that found `fresh` and ended at `page_end`.
    pub fn following(
        current: Option<&Self>,
        fresh: &BTreeMap<Position, TimelineEntry>,
        page_end: Option<&Position>,
        now: Timestamp,
    ) -> Self {
        // Entries beyond the first page have not been returned, so they must not count as seen.
        let had = fresh.iter().rev().filter(|(position, posting)| {
            Some(*position) >= page_end || current.is_none_or(|poll| !poll.is_new(posting))
        });
        let seen = had.map(|(_, posting)| short_id(posting.post)).take(MAX_SEEN).collect();
        let overlapping = shifted(now, -OVERLAP);
        // A time that the client chose is not moved back. Our own tokens are always earlier anyway.
        let chosen = current.map(|poll| poll.arrived_after).filter(|&time| time <= now);
        Self { arrived_after: chosen.map_or(overlapping, |time| time.max(overlapping)), seen }
    }

    pub fn is_new(&self, posting: &TimelineEntry) -> bool {
        posting.arrived_at > Some(self.arrived_after)
            && !self.seen.contains(&short_id(posting.post))
    }

    /// No new entry is below this position, because a post that arrives later gets an echo.
    pub fn floor(&self) -> Position {
        PostPosition::start_of(shifted(self.arrived_after, -LATE_AFTER)).into()
    }
}
