//! How reports, rescans and daily samples are stored and listed.

use teahouse_domain::{
    Day, ItemId, TraceId, UserId,
    moderation::{Report, Rescan, Sample},
};

use crate::{Fact, Listing, Order, Position, keys, record, whole};

const SAMPLE_KEPT_DAYS: i64 = 30;

record!(Report, "report", |(item, round, user): (ItemId, u32, UserId)| keys::reports(item, *round)
    .key(user));

record!(Rescan, "rescan", |id: TraceId| keys::rescan(id));

record!(Sample, "sample", |day: Day| keys::sample(*day));

impl Fact for Report {
    fn listed(&self) -> Option<(String, Position)> {
        Some((keys::reports_by(&self.user).pk, Position(format!("{}#{}", self.round, self.item))))
    }
}

impl Fact for Rescan {}

impl Fact for Sample {
    fn kept_days(&self) -> Option<i64> {
        Some(SAMPLE_KEPT_DAYS)
    }
}

impl Listing<(u32, ItemId)> {
    /// The items that a user has reported, each with its round.
    pub fn reported_by(user: &UserId) -> Self {
        let decode = |position: &Position, _| {
            Ok(position
                .0
                .split_once('#')
                .and_then(|(round, item)| round.parse().ok().zip(item.parse().ok())))
        };
        Self::new(keys::reports_by(user), Order::Ascending, decode)
    }
}

impl Listing<Report> {
    pub fn reports(item: &ItemId, round: u32) -> Self {
        Self::new(keys::reports(item, round), Order::Ascending, whole).strongly()
    }
}
