//! Spans of time, and days in the stack's time zone.

use std::str::FromStr;

use jiff::{SignedDuration, Timestamp, civil::Date, tz::TimeZone};
use serde::Serialize;
use utoipa::ToSchema;

/// A duration of `count` times 24 hours.
pub const fn days(count: i64) -> SignedDuration {
    SignedDuration::from_hours(24 * count)
}

/// Adds a duration to a time, without overflowing.
pub fn shifted(time: Timestamp, by: SignedDuration) -> Timestamp {
    time.saturating_add(by).unwrap_or(time)
}

/// A local date, however many hours it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, serde_with::DeserializeFromStr, ToSchema, derive_more::Display)]
#[schema(value_type = String, format = Date)]
pub struct Day(Date);

impl Day {
    pub fn of(time: Timestamp, zone: &TimeZone) -> Self {
        Self(zone.to_datetime(time).date())
    }

    pub fn previous(self) -> Self {
        self.plus(-1)
    }

    pub fn next(self) -> Self {
        self.plus(1)
    }

    /// Adds days, without overflowing.
    pub fn plus(self, count: i64) -> Self {
        Self(self.0.saturating_add(days(count)))
    }

    /// The first day of this day's week.
    pub fn monday(self) -> Self {
        self.plus(-i64::from(self.0.weekday().to_monday_zero_offset()))
    }

    pub fn start(self, zone: &TimeZone) -> Timestamp {
        zone.to_timestamp(self.0.into()).unwrap_or(Timestamp::MAX)
    }
}

impl FromStr for Day {
    type Err = &'static str;

    /// A date with a time is refused, because it may be another day in the stack's time zone.
    fn from_str(text: &str) -> Result<Self, &'static str> {
        let date = text.parse::<Date>().ok().filter(|date| date.to_string() == text);
        date.map(Self).ok_or("must be a date such as 2030-06-10")
    }
}
