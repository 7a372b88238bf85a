use std::collections::BTreeMap;

use jiff::SignedDuration;
use proptest::{collection::vec, prelude::*};
use teahouse_domain::{
    Charge, Rate, TokenBucket,
    comments::{CommentWeights, Engagement, MAX_SCORED, RankedComments},
};

use crate::properties::{hour, seeded};

fn comment(number: u16, likes: u32, replies: u32) -> Engagement {
    let mut id = [0; 12];
    id[..2].copy_from_slice(&number.to_be_bytes());
    Engagement { id, created_micros: hour((number % 90).into()).as_microsecond(), likes, replies }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, ..seeded() })]

    #[test]
    fn merging_changes_gives_what_ranking_everything_gives(seed: u64, rounds in vec(0..900_usize, 1..8)) {
        let (mut dice, weights) = (fastrand::Rng::with_seed(seed), CommentWeights::default());
        let mut all: BTreeMap<_, _> = (0..2_000).map(|n| (n, comment(n, dice.u32(..9), dice.u32(..3)))).collect();
        let whole = |all: &BTreeMap<u16, Engagement>| RankedComments::of(&Vec::from_iter(all.values().copied()), &weights);
        let mut standings = whole(&all);
        for size in rounds {
            let mut changes = Vec::new();
            for _ in 0..size {
                let (number, kept) = (dice.u16(..2_500), dice.u32(..2));
                changes.push(comment(number, kept * dice.u32(..9), kept * dice.u32(..3)));
                all.insert(number, *changes.last().unwrap());
            }
            let merged = standings.after(&changes, &weights);
            prop_assert!(merged.is_some() || size > 0);
            standings = merged.unwrap_or_else(|| whole(&all));
            prop_assert!(standings.scored().eq(whole(&all).scored()));
        }
    }
}

#[test]
fn a_list_is_ranked_whole_again_only_once_its_reserve_is_spent() {
    let weights = CommentWeights::default();
    let standings =
        RankedComments::of(&Vec::from_iter((0..1_500).map(|n| comment(n, 1, 0))), &weights);
    let without_the_best = |count: usize| {
        let number = |id: [u8; 12]| u16::from_be_bytes([id[0], id[1]]);
        let removed: Vec<_> =
            standings.scored().take(count).map(|id| comment(number(id.0), 0, 0)).collect();
        standings.after(&removed, &weights).map(|after| after.scored().len())
    };
    assert_eq!([200, 201].map(without_the_best), [Some(MAX_SCORED), None]);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_bucket_admits_what_counting_tokens_admits(
        burst in 1..6_u32,
        interval in 1..20_i64,
        gaps in vec(0..25_i64, 1..60),
    ) {
        let rate = Rate { burst, interval: SignedDuration::from_secs(interval) };
        // In seconds of refilling, of which a token takes `interval`.
        let full = i64::from(burst) * interval;
        let (mut bucket, mut now, mut credit) = (TokenBucket::default(), hour(0), full);
        for gap in gaps {
            (now, credit) = (now + SignedDuration::from_secs(gap), full.min(credit + gap));
            let refill_from = match bucket.charge(rate, "new", now) {
                Charge::FirstToken => now,
                Charge::NextToken => bucket.refill.unwrap().0,
                refusal => {
                    let Charge::Wait(wait) = refusal else { panic!("{refusal:?}") };
                    prop_assert_eq!(wait.as_secs_f64().ceil() as i64, interval - credit);
                    prop_assert!(credit < interval);
                    continue;
                }
            };
            credit -= interval;
            prop_assert!(credit >= 0);
            bucket.refill = Some((refill_from + rate.interval, rate.interval));
        }
    }
}

#[test]
fn a_bursts_last_token_goes_to_a_request_that_read_its_clock_before_the_first_did() {
    let interval = SignedDuration::from_secs(10);
    let charge = |burst: u32, taken: i32| {
        let bucket = TokenBucket {
            refill: Some((hour(0) + interval * taken, interval)),
            ..TokenBucket::default()
        };
        bucket.charge(Rate { burst, interval }, "new", hour(0) - SignedDuration::from_millis(100))
    };
    assert_eq!(charge(10, 9), Charge::NextToken);
    assert!(matches!([charge(10, 10), charge(1, 1)], [Charge::Wait(_), Charge::Wait(_)]));
}
