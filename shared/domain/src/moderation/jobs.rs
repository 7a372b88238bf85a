//! Jobs that look again at published content: rescans and daily samples.

use serde::{Deserialize, Serialize};

use crate::{Day, ItemId, ListName, TraceId, UserId, points::Earner};

const MAX_EXAMPLES: usize = 100;

/// Applies a word list to recent content. Saving each checkpoint triggers the next page.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rescan {
    pub id: TraceId,
    pub list: ListName,
    pub first_day: Day,
    pub last_day: Day,
    pub dry_run: bool,
    pub started_by: UserId,
    pub after: Option<Earner>,
    pub done: bool,
    pub checked: usize,
    pub matched: usize,
    /// The first items that matched.
    pub items: Vec<ItemId>,
}

impl Rescan {
    pub fn record(&mut self, checked: usize, matched: &[ItemId]) {
        self.checked += checked;
        self.matched += matched.len();
        self.items.extend_from_slice(matched);
        self.items.truncate(MAX_EXAMPLES);
    }
}

/// A day's sample is stored before it is queued, so that a retry draws no second one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub day: Day,
    pub items: Vec<ItemId>,
    pub queued: bool,
}
