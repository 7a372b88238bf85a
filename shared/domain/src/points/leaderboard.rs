//! The leaders of a day, a week and all time.
//!
//! A board keeps twice as many as it shows, and remembers the best standing that it has let go.
//! So it knows when enough leaders have lost points for an outsider to belong on it.

use std::{cmp::Reverse, collections::HashMap, fmt};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ids::UserId, packed, time::Day};

const SHOWN: usize = 100;
const KEPT: usize = 2 * SHOWN;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Period {
    Day(Day),
    /// From this Monday.
    Week(Day),
    AllTime,
}

impl Period {
    /// The first and the last.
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

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Day(day) => write!(f, "day#{day}"),
            Self::Week(monday) => write!(f, "week#{monday}"),
            Self::AllTime => f.write_str("all"),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Standing {
    pub user: UserId,
    pub points: i64,
    /// Of the user's balance, so that a slow run cannot put an old figure back.
    pub revision: u64,
}

impl Standing {
    /// The lower, the better.
    pub fn place(&self) -> (Reverse<i64>, &UserId) {
        (Reverse(self.points), &self.user)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leaderboard {
    pub period: Period,
    /// Best first.
    #[serde(with = "packed")]
    standings: Vec<Standing>,
    /// Nobody who is not on the board stands better than this.
    best_outsider: Option<Standing>,
    /// When the last recount began.
    recounted_at: Option<Timestamp>,
}

impl Leaderboard {
    pub fn empty(period: Period) -> Self {
        Self { period, standings: Vec::new(), best_outsider: None, recounted_at: None }
    }

    pub fn leaders(&self) -> impl Iterator<Item = &Standing> {
        self.standings.iter().take(SHOWN).filter(|standing| standing.points > 0)
    }

    /// Includes those who are kept in reserve.
    pub fn members(&self) -> impl Iterator<Item = &UserId> {
        self.standings.iter().map(|standing| &standing.user)
    }

    pub fn offer(&mut self, offers: &[Standing]) {
        let mut latest = HashMap::<&UserId, &Standing>::new();
        for standing in self.standings.iter().chain(offers) {
            let known = latest.entry(&standing.user).or_insert(standing);
            if standing.revision > known.revision {
                *known = standing;
            }
        }
        let mut standings = Vec::from_iter(latest.into_values().cloned());
        standings.sort_by(|a, b| a.place().cmp(&b.place()));
        let outsiders = standings.get(KEPT).into_iter().chain(&self.best_outsider);
        self.best_outsider = outsiders.min_by_key(|standing| standing.place()).cloned();
        standings.truncate(KEPT);
        self.standings = standings;
    }

    pub fn forget(&mut self, user: &UserId) {
        self.standings.retain(|standing| standing.user != *user);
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

    /// Everyone is about to be offered again, so what was known of outsiders no longer counts.
    pub fn join_recount(&mut self, began_at: Option<Timestamp>) {
        if self.recounted_at < began_at {
            (self.recounted_at, self.best_outsider) = (began_at, None);
        }
    }
}
