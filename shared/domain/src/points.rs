//! Points. Only uncapped counts are stored; every figure is derived from them here.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{ids::UserId, time::Day};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    Post,
    Comment,
    LikeReceived,
    CommentReceived,
    Followed,
    Share,
    Visit,
}

impl Action {
    pub const ALL: [Self; 7] = [
        Self::Post,
        Self::Comment,
        Self::LikeReceived,
        Self::CommentReceived,
        Self::Followed,
        Self::Share,
        Self::Visit,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Post => "post",
            Self::Comment => "comment",
            Self::LikeReceived => "like_received",
            Self::CommentReceived => "comment_received",
            Self::Followed => "followed",
            Self::Share => "share",
            Self::Visit => "visit",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|action| action.name() == name)
    }

    /// What `count` awards on one day are worth.
    fn points(self, count: i64) -> i64 {
        let (rate, daily_cap) = match self {
            Self::Post => (5, 25),
            Self::Comment => (2, 20),
            Self::LikeReceived => (1, 200),
            Self::CommentReceived => (1, 50),
            Self::Followed => (2, 100),
            Self::Share => (1, 5),
            Self::Visit => (1, 1),
        };
        (count * rate).min(daily_cap)
    }
}

/// A change to the number of awards that a user earned on one day.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Booking {
    pub user: UserId,
    pub action: Action,
    /// The day whose cap applies.
    pub earned_on: Day,
    /// The day whose ledger shows the change: later than `earned_on` for a late reversal.
    pub booked_on: Day,
    pub count: i64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct LedgerEntry {
    pub day: Day,
    pub action: &'static str,
    /// Awards gained that day, less awards taken back.
    pub count: i64,
    /// What `count` was worth under the daily caps.
    pub points: i64,
}

/// One user's bookings, summed. Sums commute, so the order of events cannot matter.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Earnings(BTreeMap<(Day, Action), BTreeMap<Day, i64>>);

impl Earnings {
    pub fn book(&mut self, action: Action, earned_on: Day, booked_on: Day, count: i64) {
        *self.0.entry((earned_on, action)).or_default().entry(booked_on).or_default() += count;
    }

    /// Newest day first, then by action name. Each booking is worth the difference that it
    /// makes to the capped points of the day on which the award was earned.
    pub fn ledger(&self) -> Vec<LedgerEntry> {
        let mut sums = BTreeMap::<_, (i64, i64)>::new();
        for (&(_, action), bookings) in &self.0 {
            let mut running = 0;
            for (&day, &count) in bookings {
                let sum = sums.entry((std::cmp::Reverse(day), action.name())).or_default();
                sum.0 += count;
                sum.1 += action.points(running + count) - action.points(running);
                running += count;
            }
        }
        sums.into_iter()
            .filter(|(_, sum)| *sum != (0, 0))
            .map(|((day, action), (count, points))| LedgerEntry {
                day: day.0,
                action,
                count,
                points,
            })
            .collect()
    }

    pub fn total_through(&self, last_day: Day) -> i64 {
        self.ledger().iter().filter(|entry| entry.day <= last_day).map(|entry| entry.points).sum()
    }
}
