//! Whether an author's posts are pushed to inboxes or pulled by readers, and how that changes.
//!
//! An author goes from `Pushed` through `Listing` to `Pulled`, and back through `Leaving`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{CLOCK_MARGIN, INBOX_WINDOW};
use crate::{TraceId, UserId, days, shifted};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Delivery {
    pub author: UserId,
    pub mode: DeliveryMode,
    /// While posts are pushed, no outbox entry is later than this. It lets a rebuild skip authors.
    pub newest_entry: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", tag = "name")]
pub enum DeliveryMode {
    Pushed,
    /// Posts are still pushed, while the author is added to every active follower's pull list.
    Listing {
        after: Option<UserId>,
        /// Identifies this checkpoint, so that only one worker continues from it.
        turn: Turn,
    },
    Pulled,
    /// Posts are pushed again. The author stays on pull lists until the unpushed posts have left
    /// the inbox window, so a follower count that hovers at the threshold costs nothing.
    Leaving {
        listed_until: Timestamp,
    },
}

impl DeliveryMode {
    /// The mode of an author whose newest unpushed post, if any, has this time.
    pub fn leaving(newest_post: Option<Timestamp>, now: Timestamp) -> Self {
        let expiry = newest_post.map_or(now, |time| shifted(time, INBOX_WINDOW));
        Self::Leaving { listed_until: shifted(expiry.max(now), days(1)) }
    }
}

/// A random number that identifies one checkpoint.
pub type Turn = TraceId;

impl Delivery {
    pub fn new(author: UserId) -> Self {
        Self { author, mode: DeliveryMode::Pushed, newest_entry: None }
    }

    pub fn is_pushed(&self) -> bool {
        self.mode != DeliveryMode::Pulled
    }

    /// Whether the author belongs on followers' pull lists.
    pub fn is_listed(&self, now: Timestamp) -> bool {
        match self.mode {
            DeliveryMode::Pushed => false,
            DeliveryMode::Listing { .. } | DeliveryMode::Pulled => true,
            DeliveryMode::Leaving { listed_until } => now < listed_until,
        }
    }

    /// Whether the mode already matches `pull`, with no work left to do.
    pub fn is_settled(&self, pull: bool) -> bool {
        match self.mode {
            DeliveryMode::Pushed | DeliveryMode::Leaving { .. } => !pull,
            DeliveryMode::Listing { .. } => false,
            DeliveryMode::Pulled => pull,
        }
    }

    /// Records an outbox entry before it is pushed. A pulled author saves that write.
    pub fn record_entry(&mut self, time: Option<Timestamp>) {
        if self.is_pushed() {
            self.newest_entry = self.newest_entry.max(time);
        }
    }

    /// Moves one step towards push or pull, if that step needs no other write.
    pub fn update_mode(&mut self, pull: bool, now: Timestamp, turn: &Turn) {
        self.mode = match (&self.mode, pull) {
            (DeliveryMode::Leaving { .. }, true) if self.is_listed(shifted(now, CLOCK_MARGIN)) => {
                DeliveryMode::Pulled
            }
            (DeliveryMode::Pushed | DeliveryMode::Leaving { .. }, true) => {
                DeliveryMode::Listing { after: None, turn: turn.clone() }
            }
            (DeliveryMode::Listing { .. }, false) => DeliveryMode::Pushed,
            (DeliveryMode::Pulled, false) => {
                // Pulled posts are not recorded, so one may have been written just now.
                self.newest_entry = self.newest_entry.max(Some(shifted(now, CLOCK_MARGIN)));
                DeliveryMode::leaving(Some(now), now)
            }
            _ => return,
        };
    }
}

/// The message that `tally` sends to `fan-out` when these authors' follower counts change.
#[derive(Debug, Serialize, Deserialize)]
pub struct FollowersCounted {
    pub trace_id: TraceId,
    pub recounted: Vec<UserId>,
}
