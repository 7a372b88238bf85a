//! `?since=`, which follows when posts arrive rather than when they were written.
//!
//! An entry is stamped before it is written, so a poll overlaps the one before it. Its token
//! names the posts in the overlap that the client has had.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_api::{Problem, Result, Services};
use teahouse_domain::{
    ids::{PostId, UserId},
    time::shifted,
    timeline::{LATE_AFTER, Place},
};
use teahouse_store::{Position, Posting};

/// Longer than `fan-out` may run, plus the age of a cache.
const OVERLAP: SignedDuration = SignedDuration::from_mins(1);
/// Keeps the token under 1 KB. Beyond it, a poll repeats posts.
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
pub fn is_fresh(posting: &Posting, now: Timestamp) -> bool {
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

    /// The poll to make after a first page that met `fresh` and ended at `page_end`.
    pub fn following(
        current: Option<&Self>,
        fresh: &BTreeMap<Position, Posting>,
        page_end: Option<&Position>,
        now: Timestamp,
    ) -> Self {
        // What lies past a poll's first page has not been handed over, and must not be lost.
        let had = fresh.iter().rev().filter(|(position, posting)| {
            Some(*position) >= page_end || current.is_none_or(|poll| !poll.is_new(posting))
        });
        let seen = had.map(|(_, posting)| short_id(posting.post)).take(MAX_SEEN).collect();
        let overlapping = shifted(now, -OVERLAP);
        // A time that the client chose is not widened; its own token always lies further back.
        let chosen = current.map(|poll| poll.arrived_after).filter(|&time| time <= now);
        Self { arrived_after: chosen.map_or(overlapping, |time| time.max(overlapping)), seen }
    }

    pub fn is_new(&self, posting: &Posting) -> bool {
        posting.arrived_at > Some(self.arrived_after)
            && !self.seen.contains(&short_id(posting.post))
    }

    /// Nothing new stands lower: what arrives later than this leaves an echo.
    pub fn floor(&self) -> Position {
        Place::start_of(shifted(self.arrived_after, -LATE_AFTER)).into()
    }
}
