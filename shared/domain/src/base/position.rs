use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ID_BYTES, PostId};

/// A post's position in a timeline: its time, and then its ID to break ties.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PostPosition(pub Timestamp, pub PostId);

impl PostPosition {
    /// A position that sorts before every post of that time.
    pub fn start_of(time: Timestamp) -> Self {
        Self(time, PostId([0; ID_BYTES]))
    }
}
