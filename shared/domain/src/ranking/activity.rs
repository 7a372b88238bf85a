//! Chooses how often to rank a section, from how recently people have posted in it.

use jiff::{SignedDuration, Timestamp};

use super::{Candidate, FLOOR_LASTS};
use crate::{days, posts::Cadence};

/// How often the schedule looks for lists that are due. Every cadence is a multiple of it.
pub const TICK: SignedDuration = SignedDuration::from_mins(5);
/// A section is busy if it has this many posts from the last two hours.
const BUSY_POSTS: usize = 100;

const QUIET_AFTER: SignedDuration = days(1);

/// How active a section is, going by its candidates.
#[derive(Debug, Default)]
pub struct SectionActivity {
    recent_posts: usize,
    least_age: Option<SignedDuration>,
}

impl SectionActivity {
    pub fn note(&mut self, post: &Candidate, now: Timestamp) {
        let age = now.duration_since(post.created_at);
        self.recent_posts += usize::from(age < FLOOR_LASTS);
        self.least_age = Some(self.least_age.map_or(age, |least| least.min(age)));
    }

    /// An empty section does not count as quiet: it is cheap to rank, and it may be brand new.
    pub fn cadence(&self) -> Cadence {
        match self.least_age {
            Some(age) if age > QUIET_AFTER => Cadence::Quiet,
            _ if self.recent_posts >= BUSY_POSTS => Cadence::Busy,
            _ => Cadence::Usual,
        }
    }
}
