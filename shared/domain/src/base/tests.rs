use crate::{Charge, Rate, TokenBucket};
use jiff::SignedDuration;
use proptest::{collection::vec, prelude::*};

use crate::tests::{hour, seeded};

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
