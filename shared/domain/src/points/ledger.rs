//! The lines of a user's ledger, and the bookings that they are made from.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Action;
use crate::{Day, UserId};

/// How long a day stays in the ledger. The archive keeps it permanently.
pub const ONLINE_DAYS: i64 = 100;

pub fn oldest_online_day(today: Day) -> Day {
    today.plus(-ONLINE_DAYS)
}

/// A change to the number of awards that a user earned on one day.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Booking {
    pub user: UserId,
    pub action: Action,
    /// The day whose rules and cap apply.
    pub earned_on: Day,
    /// The day whose ledger shows the change: later than `earned_on` for a late reversal.
    pub booked_on: Day,
    pub count: i64,
}

/// What one action brought on one day.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = PointsLine)]
pub struct Line {
    pub action: Action,
    /// Awards gained that day, less awards taken back.
    pub count: i64,
    /// What `count` was worth under the daily caps.
    pub points: i64,
}

impl Line {
    pub fn is_empty(&self) -> bool {
        (self.count, self.points) == (0, 0)
    }
}

pub fn sum(lines: &[Line]) -> i64 {
    lines.iter().map(|line| line.points).sum()
}
