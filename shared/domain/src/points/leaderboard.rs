//! The leaders of a day, a week and all time.
//!
//! A board keeps twice as many users as it shows, and remembers the best entry that it has dropped.
//! So it knows when enough leaders have lost points that an outsider belongs on it.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Day, UserId, packed};

const SHOWN: usize = 100;
const KEPT: usize = 2 * SHOWN;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    #[strum(to_string = "day#{0}")]
    Day(Day),
    /// The week that begins on this Monday.
    #[strum(to_string = "week#{0}")]
    Week(Day),
    #[strum(to_string = "all")]
    AllTime,
}

impl Period {
    /// The first and the last day of the period.
    pub fn days(self) -> Option<(Day, Day)> {
        match self {
            Self::Day(day) => Some((day, day)),
            Self::Week(monday) => Some((monday, monday.plus(6))),
            Self::AllTime => None,
        }
    }

    pub fn begins_before(self, day: Day) -> bool {
        self.days().is_some_and(|(first, _)| first < day)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LeaderboardEntry {
    pub user: UserId,
    pub points: i64,
    /// The revision of the user's balance, so that a slow run cannot put an old figure back.
    pub revision: u64,
}

impl LeaderboardEntry {
    /// The sort key, which puts the best entry first.
    pub fn place(&self) -> (Reverse<i64>, &UserId) {
        (Reverse(self.points), &self.user)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    pub period: Period,
    /// These are sorted best first.
    #[serde(with = "packed")]
    standings: Vec<LeaderboardEntry>,
    /// Nobody who is off the board ranks higher than this.
    best_outsider: Option<LeaderboardEntry>,
    /// When the last recount began.
    recounted_at: Option<Timestamp>,
}

impl Leaderboard {
    pub fn empty(period: Period) -> Self {
        Self { period, standings: Vec::new(), best_outsider: None, recounted_at: None }
    }

    pub fn leaders(&self) -> impl Iterator<Item = &LeaderboardEntry> {
        self.standings.iter().take(SHOWN).filter(|entry| entry.points > 0)
    }

    /// Everyone on the board, including those who are kept but not shown.
    pub fn members(&self) -> impl Iterator<Item = &UserId> {
        self.standings.iter().map(|entry| &entry.user)
    }

    pub fn offer(&mut self, offers: &[LeaderboardEntry]) {
        let mut latest = HashMap::<&UserId, &LeaderboardEntry>::new();
        for entry in self.standings.iter().chain(offers) {
            let known = latest.entry(&entry.user).or_insert(entry);
            if entry.revision > known.revision {
                *known = entry;
            }
        }
        let mut standings = Vec::from_iter(latest.into_values().cloned());
        standings.sort_by(|a, b| a.place().cmp(&b.place()));
        let outsiders = standings.get(KEPT).into_iter().chain(&self.best_outsider);
        self.best_outsider = outsiders.min_by_key(|entry| entry.place()).cloned();
        standings.truncate(KEPT);
        self.standings = standings;
    }

    pub fn forget(&mut self, user: &UserId) {
        self.standings.retain(|entry| entry.user != *user);
        self.best_outsider
            .iter_mut()
            .filter(|it| it.user == *user)
            .for_each(|it| it.user = UserId::nobody());
    }

    pub fn needs_recount(&self) -> bool {
        let last_shown = self.standings.get(SHOWN - 1).zip(self.best_outsider.as_ref());
        last_shown
            .is_some_and(|(last, outsider)| outsider.points > 0 && outsider.place() < last.place())
    }

    /// Starts a recount. Everyone will be offered again, so the best outsider is forgotten.
    pub fn join_recount(&mut self, began_at: Option<Timestamp>) {
        if self.recounted_at < began_at {
            (self.recounted_at, self.best_outsider) = (began_at, None);
        }
    }
}
