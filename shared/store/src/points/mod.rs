//! Points: their rules, the users' rows and balances, and the runs that settle them.

mod adjustments;
pub(crate) mod balances;
pub(crate) mod days;
mod earners;
pub(crate) mod pools;
mod received;
mod rules;
mod runs;

use teahouse_domain::{
    ids::GrantId,
    points::{Grant, Leaderboard, ONLINE_DAYS, Period},
};

pub use self::{
    adjustments::Adjusted,
    balances::Books,
    days::Moment,
    earners::{Due, EarnerPage},
    runs::LegId,
};
use crate::{
    Fact, Listing, Order, Position,
    facts::record,
    keys,
    listing::{timed_id, whole},
};

record!(Grant, "grant", |id: GrantId| keys::grant(*id));
record!(Leaderboard, "leaderboard", |period: Period| keys::leaderboards().key(period));

impl Fact for Grant {
    fn listed(&self) -> Option<(String, Position)> {
        let position = Position::timed(self.created_at, self.head.id);
        self.head.is_adjustment().then(|| (keys::adjustments().pk, position))
    }
}

impl Fact for Leaderboard {
    fn kept_days(&self) -> Option<i64> {
        self.period.days().map(|_| ONLINE_DAYS + 1)
    }
}

impl Listing<GrantId> {
    /// Newest first.
    pub fn adjustments() -> Self {
        Self::new(keys::adjustments(), Order::Descending, timed_id)
    }
}

impl Listing<Leaderboard> {
    pub fn leaderboards() -> Self {
        Self::new(keys::leaderboards(), Order::Ascending, whole).strongly()
    }
}
