//! What the tests of every feature share.

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use proptest::{prelude::*, test_runner::RngSeed};

use crate::{Day, PostId};

pub fn hour(hours: i64) -> Timestamp {
    Timestamp::constant(1_900_000_000, 0) + SignedDuration::from_hours(hours)
}

pub fn day(days: i64) -> Day {
    Day::of(hour(24 * days), &TimeZone::UTC)
}

pub fn post_id(number: usize) -> PostId {
    PostId::for_external(&number.to_string().parse().unwrap())
}

pub fn seeded() -> ProptestConfig {
    ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}
