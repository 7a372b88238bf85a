//! How often a section is ranked.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::{Candidate, score::FLOOR_LASTS};
use crate::time::days;

/// How often the schedule looks for lists that are due. Every cadence is a multiple of it.
pub const TICK: SignedDuration = SignedDuration::from_mins(5);
/// Within the two hours that a post is new.
const BUSY_POSTS: usize = 100;
const QUIET_AFTER: SignedDuration = days(1);

/// Written as its minutes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "u8", into = "u8")]
pub enum Cadence {
    Busy,
    #[default]
    Usual,
    Quiet,
}

impl From<Cadence> for u8 {
    fn from(cadence: Cadence) -> Self {
        match cadence {
            Cadence::Busy => 5,
            Cadence::Usual => 10,
            Cadence::Quiet => 30,
        }
    }
}

impl TryFrom<u8> for Cadence {
    type Error = &'static str;

    fn try_from(minutes: u8) -> Result<Self, Self::Error> {
        let mut all = [Self::Busy, Self::Usual, Self::Quiet].into_iter();
        all.find(|&cadence| u8::from(cadence) == minutes).ok_or("must be 5, 10 or 30")
    }
}

impl Cadence {
    fn seconds(self) -> i64 {
        60 * i64::from(u8::from(self))
    }

    /// The number of the period that `time` is in.
    pub fn turn(self, time: Timestamp) -> usize {
        usize::try_from(time.as_second() / self.seconds()).unwrap_or(0)
    }

    /// The start of the next period. Counting from the ranking itself, which is a little after
    /// its tick, would make every list miss the tick that it is meant for.
    pub fn due_after(self, ranked_at: Timestamp) -> Timestamp {
        let next = (ranked_at.as_second().div_euclid(self.seconds()) + 1) * self.seconds();
        Timestamp::from_second(next).unwrap_or(Timestamp::MAX)
    }
}

/// How lively a section's candidates show it to be.
#[derive(Debug, Default)]
pub struct Activity {
    recent_posts: usize,
    least_age: Option<SignedDuration>,
}

impl Activity {
    pub fn note(&mut self, post: &Candidate, now: Timestamp) {
        let age = now.duration_since(post.created_at);
        self.recent_posts += usize::from(age < FLOOR_LASTS);
        self.least_age = Some(self.least_age.map_or(age, |least| least.min(age)));
    }

    /// An empty section is not quiet: ranking it costs next to nothing, and it may be brand new.
    pub fn cadence(&self) -> Cadence {
        match self.least_age {
            Some(age) if age > QUIET_AFTER => Cadence::Quiet,
            _ if self.recent_posts >= BUSY_POSTS => Cadence::Busy,
            _ => Cadence::Usual,
        }
    }
}
