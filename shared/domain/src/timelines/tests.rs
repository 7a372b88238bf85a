use proptest::{collection::vec, prelude::*};

use crate::{
    tests::{hour, seeded},
    timelines::TimelineSettings,
};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_reader_who_was_ever_skipped_counts_as_absent(
        changes in vec((1..100_i64, 1..8_u32), 1..12),
        seen in 0..300_i64,
    ) {
        let (mut settings, mut now, mut skipped) = (TimelineSettings::default(), 0, false);
        for (hours, inactive_days) in changes {
            now += hours;
            skipped |= !settings.delivers_to(Some(hour(seen)), hour(now));
            settings.set_inactive_days(inactive_days, hour(now)).unwrap();
            prop_assert!(!skipped || settings.was_absent(Some(hour(seen)), hour(now)));
        }
        prop_assert!(!settings.was_absent(Some(hour(now + 1)), hour(now + 24)));
    }
}
