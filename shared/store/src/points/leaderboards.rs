//! How leaderboards are stored and listed.

use teahouse_domain::points::{Leaderboard, ONLINE_DAYS, Period};

use crate::{Fact, Listing, Order, keys, record, whole};

record!(Leaderboard, "leaderboard", |period: Period| keys::leaderboards().key(period));

impl Fact for Leaderboard {
    fn kept_days(&self) -> Option<i64> {
        self.period.days().map(|_| ONLINE_DAYS + 1)
    }
}

impl Listing<Leaderboard> {
    pub fn leaderboards() -> Self {
        Self::new(keys::leaderboards(), Order::Ascending, whole).strongly()
    }
}
