//! Whether an author's posts are pushed or pulled, and the way from one to the other.
//!
//! ```text
//! Pushed ──► Listing ──► Pulled ◄──► Leaving
//!    ▲──────────┘ ▲─────────────────────┘ once off the pull lists
//! ```

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    ids::{TraceId, UserId},
    time::{days, shifted},
    timeline::{CLOCK_MARGIN, INBOX_WINDOW},
};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    pub author: UserId,
    pub mode: Mode,
    /// The time of the newest post or echo, which is recorded here before its mode is decided.
    pub newest_entry: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "name")]
pub enum Mode {
    Pushed,
    /// Still pushed, until every active follower's pull list names the author.
    Listing {
        after: Option<UserId>,
        /// Tells each step from every other, so that only one worker goes on from it.
        turn: Turn,
    },
    Pulled,
    /// Pushed again, and listed until the unpushed posts have left the inbox window. Going back
    /// to `Pulled` is then free, so a count that hovers at the threshold costs nothing.
    Leaving {
        listed_until: Timestamp,
    },
}

/// A random number.
pub type Turn = TraceId;

impl Delivery {
    pub fn new(author: UserId) -> Self {
        Self { author, mode: Mode::Pushed, newest_entry: None }
    }

    pub fn is_pushed(&self) -> bool {
        self.mode != Mode::Pulled
    }

    /// Whether followers' pull lists are to name the author.
    pub fn is_listed(&self, now: Timestamp) -> bool {
        match self.mode {
            Mode::Pushed => false,
            Mode::Listing { .. } | Mode::Pulled => true,
            Mode::Leaving { listed_until } => now < listed_until,
        }
    }

    /// Whether nothing remains to be done for an author who is, or is not, to be pulled.
    pub fn is_settled(&self, pull: bool) -> bool {
        match self.mode {
            Mode::Pushed | Mode::Leaving { .. } => !pull,
            Mode::Listing { .. } => false,
            Mode::Pulled => pull,
        }
    }

    /// Takes the one step towards push or pull that needs no other write.
    pub fn steer(&mut self, pull: bool, now: Timestamp, turn: &Turn) {
        self.mode = match (&self.mode, pull) {
            (Mode::Leaving { .. }, true) if self.is_listed(shifted(now, CLOCK_MARGIN)) => {
                Mode::Pulled
            }
            (Mode::Pushed | Mode::Leaving { .. }, true) => {
                Mode::Listing { after: None, turn: turn.clone() }
            }
            (Mode::Listing { .. }, false) => Mode::Pushed,
            (Mode::Pulled, false) => {
                let expiry = self.newest_entry.map_or(now, |time| shifted(time, INBOX_WINDOW));
                Mode::Leaving { listed_until: shifted(expiry.max(now), days(1)) }
            }
            _ => return,
        };
    }
}

/// What `tally` tells `fan-out` once it has counted follows of these authors.
#[derive(Debug, Serialize, Deserialize)]
pub struct Recounted {
    pub trace_id: TraceId,
    pub recounted: Vec<UserId>,
}
