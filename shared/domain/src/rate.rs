//! Token buckets. A bucket is one time, at which it will be full again, so taking a token is an
//! addition and requests side by side need not take turns.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Invalid, time::shifted};

const MAX_BURST: u32 = 10_000;
const PER_MINUTE: std::ops::RangeInclusive<f64> = 0.001..=60_000.0;
/// Longer than any request lives, and than instances' clocks differ.
const IN_FLIGHT: SignedDuration = SignedDuration::from_mins(1);
/// Requests at once read their clocks in one order and reach the bucket in another.
const DISORDER: SignedDuration = SignedDuration::from_millis(500);
/// Keeps a bucket within one write unit.
const REMEMBERED_PAYMENTS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LimitedAction {
    Comment,
    /// Of a post, a comment or a profile.
    Edit,
    Post,
    Like,
    Follow,
    Mute,
    Block,
    Report,
}

impl LimitedAction {
    pub const ALL: [Self; 8] = [
        Self::Comment,
        Self::Edit,
        Self::Post,
        Self::Like,
        Self::Follow,
        Self::Mute,
        Self::Block,
        Self::Report,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Comment => "comment",
            Self::Edit => "edit",
            Self::Post => "post",
            Self::Like => "like",
            Self::Follow => "follow",
            Self::Mute => "mute",
            Self::Block => "block",
            Self::Report => "report",
        }
    }
}

/// A user may do `burst` at once, and then `per_minute`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Limit {
    #[schema(minimum = 1, maximum = 10000)]
    pub burst: u32,
    #[schema(minimum = 0.001, maximum = 60000)]
    pub per_minute: f64,
}

impl Limit {
    pub fn check(self, action: LimitedAction) -> Result<(), Invalid> {
        let cause = if !(1..=MAX_BURST).contains(&self.burst) {
            format!("burst: must be between 1 and {MAX_BURST}")
        } else if !PER_MINUTE.contains(&self.per_minute) {
            format!("per_minute: must be between {} and {}", PER_MINUTE.start(), PER_MINUTE.end())
        } else {
            return Ok(());
        };
        Err(Invalid::new("invalid_field", format!("{}.{cause}", action.name())))
    }

    /// The burst is rounded down, but never to nothing.
    #[expect(
        clippy::as_conversions,
        reason = "there is no other way from a float, and it saturates"
    )]
    pub fn times(self, factor: f64) -> Self {
        let burst = (f64::from(self.burst) * factor) as u32;
        Self { burst: burst.max(1), per_minute: self.per_minute * factor }
    }

    pub fn rate(self) -> Rate {
        let interval = SignedDuration::try_from_secs_f64(60.0 / self.per_minute);
        Rate { burst: self.burst, interval: interval.unwrap_or_default() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Rate {
    pub burst: u32,
    /// How long one token takes to come back.
    pub interval: SignedDuration,
}

impl Rate {
    /// Until when a bucket may be refilling and still hold a token at `now`. A burst's last token
    /// is there even for a request whose clock is a little behind the first one's.
    pub fn horizon(self, now: Timestamp) -> Timestamp {
        let spare = i32::try_from(self.burst.saturating_sub(1)).unwrap_or(i32::MAX);
        let spare = self.interval.saturating_mul(spare);
        shifted(now, spare.saturating_add(DISORDER.min(spare / 2).min(self.interval / 2)))
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Bucket {
    /// When it is full again, and at which interval. `None` if it has never been used.
    pub refill: Option<(Timestamp, SignedDuration)>,
    /// What has lately been paid for, and when, so that a retry does not pay again.
    pub payments: BTreeMap<String, Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Charge {
    AlreadyPaid,
    /// The bucket is full, and will be again one interval from now.
    FirstToken,
    /// It will be full one interval later than it would have been.
    NextToken,
    Wait(SignedDuration),
}

impl Bucket {
    pub fn charge(&self, rate: Rate, purchase: &str, now: Timestamp) -> Charge {
        if self.payments.get(purchase).is_some_and(|at| now.duration_since(*at) < IN_FLIGHT) {
            return Charge::AlreadyPaid;
        }
        // A change of rate starts everyone afresh.
        let refill = self.refill.filter(|&(at, interval)| at > now && interval == rate.interval);
        let Some((full_at, _)) = refill else { return Charge::FirstToken };
        match full_at.duration_since(rate.horizon(now)) {
            wait if !wait.is_positive() => Charge::NextToken,
            // Emptier than empty: the burst was lowered, or the local clock was put back.
            wait if wait > rate.interval + IN_FLIGHT => Charge::FirstToken,
            wait => Charge::Wait(wait),
        }
    }

    /// The oldest payments, which make room for another.
    pub fn payments_to_forget(&self) -> impl Iterator<Item = &String> {
        let mut payments = Vec::from_iter(&self.payments);
        payments.sort_by_key(|(_, at)| std::cmp::Reverse(**at));
        payments.into_iter().skip(REMEMBERED_PAYMENTS - 1).map(|(purchase, _)| purchase)
    }
}
