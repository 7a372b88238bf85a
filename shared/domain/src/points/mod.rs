//! Points. Only uncapped counts are stored; every figure is derived from them here.

mod award;
mod balance;
mod earnings;
mod grant;
mod leaderboard;
mod notice;
mod outcome;
mod pool;
mod rules;
mod run;

use std::{borrow::Cow, fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    award::{Award, Condition},
    balance::{Balance, Journal, Report, Statement, Telling, Terms},
    earnings::{PointsDay, Worth},
    grant::{Grant, GrantHead, RecentAdjustments},
    leaderboard::{Leaderboard, Period, Standing},
    notice::{DailyReport, LevelUp, Notice, PushSettings},
    outcome::{Differences, Outcome},
    pool::{Pool, PoolId},
    rules::{Rule, RuleChanges, Rulebook, Rules, RulesVersion},
    run::{Correction, Earner, Leg, Run, RunId, RunKind, RunState},
};
use crate::{
    Invalid,
    ids::{UserId, serde_as_string},
    time::Day,
};

/// How long a day stays in the ledger. The archive has it for good.
pub const ONLINE_DAYS: i64 = 100;
const MAX_ACTION_BYTES: usize = 32;

pub fn oldest_online_day(today: Day) -> Day {
    today.plus(-ONLINE_DAYS)
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Action(Cow<'static, str>);

impl Action {
    pub const POST: Self = Self(Cow::Borrowed("post"));
    pub const COMMENT: Self = Self(Cow::Borrowed("comment"));
    pub const LIKE_RECEIVED: Self = Self(Cow::Borrowed("like_received"));
    pub const COMMENT_RECEIVED: Self = Self(Cow::Borrowed("comment_received"));
    pub const FOLLOWED: Self = Self(Cow::Borrowed("followed"));
    pub const SHARE: Self = Self(Cow::Borrowed("share"));
    pub const VISIT: Self = Self(Cow::Borrowed("visit"));
    pub const ADJUSTMENT: Self = Self(Cow::Borrowed("adjustment"));
    /// Sums the adjustments that `ADJUSTMENT` counts. A ledger shows the two as one line.
    pub const ADJUSTED_POINTS: Self = Self(Cow::Borrowed("adjusted_points"));
    pub const LEVEL_BONUS: Self = Self(Cow::Borrowed("level_bonus"));
    pub const SELF_CHECK: Self = Self(Cow::Borrowed("self_check"));

    /// Whether no rule may name it.
    fn is_reserved(&self) -> bool {
        [Self::ADJUSTMENT, Self::ADJUSTED_POINTS, Self::LEVEL_BONUS, Self::SELF_CHECK]
            .contains(self)
    }
}

impl FromStr for Action {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let is_plain = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
        if (1..=MAX_ACTION_BYTES).contains(&text.len()) && text.bytes().all(is_plain) {
            return Ok(Self(Cow::Owned(text.to_owned())));
        }
        let rule = format!("an action's name has 1 to {MAX_ACTION_BYTES} of a-z, 0-9 and `_`");
        Err(Invalid::new("invalid_id", rule))
    }
}

impl fmt::Display for Action {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_string!(Action);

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
