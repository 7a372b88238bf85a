//! What timelines keep, and for whom.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::{Invalid, PostPosition, check_range, days, shifted};

/// How long a post stays in inboxes.
pub const INBOX_WINDOW: SignedDuration = days(90);
/// The most posts that a new follow copies into the follower's inbox.
pub const BACKFILL_POSTS: usize = 200;
/// The most entries that a returning reader gets back.
pub const REBUILD_ENTRIES: usize = 1_000;
/// The most accounts that one page reads in place of the inbox.
pub const MAX_FOLLOWS_TO_PULL: usize = 200;
/// A post that arrives this long after it was written is too far down for a poll to find.
pub const LATE_AFTER: SignedDuration = SignedDuration::from_mins(10);
/// This is far more than two functions' clocks differ by, or than one invocation lasts.
pub const CLOCK_MARGIN: SignedDuration = SignedDuration::from_hours(1);

const MAX_INACTIVE_DAYS: u32 = 3_650;

impl PostPosition {
    /// The oldest position that an inbox still holds.
    pub fn start_of_window(now: Timestamp) -> Self {
        Self::start_of(shifted(now, -INBOX_WINDOW))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TimelineSettings {
    pub push_max_followers: u64,
    inactive_days: u32,
    /// Earlier values of `inactive_days` that were smaller than all later ones, and when each
    /// ended.
    stricter_until: Vec<(u32, Timestamp)>,
}

impl Default for TimelineSettings {
    fn default() -> Self {
        Self { push_max_followers: 500, inactive_days: 30, stricter_until: Vec::new() }
    }
}

impl TimelineSettings {
    pub fn inactive_days(&self) -> u32 {
        self.inactive_days
    }

    pub fn set_inactive_days(&mut self, value: u32, now: Timestamp) -> Result<(), Invalid> {
        check_range("inactive_days", value, 1..=MAX_INACTIVE_DAYS)?;
        self.stricter_until.push((self.inactive_days, now));
        self.stricter_until.retain(|&(earlier, _)| earlier < value);
        self.inactive_days = value;
        Ok(())
    }

    pub fn pulls_author_of(&self, followers: i64) -> bool {
        self.push_max_followers == 0
            || u64::try_from(followers).is_ok_and(|count| count > self.push_max_followers)
    }

    /// Whether fan-out writes to a reader. It allows an extra day, because only the first request
    /// of each day is recorded.
    pub fn delivers_to(&self, seen_at: Option<Timestamp>, now: Timestamp) -> bool {
        let patience = days(i64::from(self.inactive_days) + 1);
        seen_at.is_some_and(|seen_at| now.duration_since(seen_at) < patience)
    }

    /// Whether a reader who is back at `now` may have missed a delivery.
    pub fn was_absent(&self, seen_at: Option<Timestamp>, now: Timestamp) -> bool {
        let Some(seen_at) = seen_at else { return true };
        let in_force = self.stricter_until.iter().filter(|&&(_, until)| until >= seen_at);
        let strictest = in_force.map(|&(value, _)| value).fold(self.inactive_days, u32::min);
        !(-CLOCK_MARGIN..days(strictest.into())).contains(&now.duration_since(seen_at))
    }

    /// Whether [`Self::was_absent`] could be true under any settings. If not, they need not be
    /// read. A clock that was set back counts, as it widens the window to posts that were not kept.
    pub fn could_be_absent(seen_at: Option<Timestamp>, now: Timestamp) -> bool {
        Self { inactive_days: 1, ..Self::default() }.was_absent(seen_at, now)
    }
}
