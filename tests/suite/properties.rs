//! Seeded properties of the pure rules.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp, tz::TimeZone};
use proptest::{collection::vec, prelude::*, test_runner::RngSeed};
use teahouse_domain::{
    Act, Content, Day, PostId, Status, Verdict, markdown, timelines::TimelineSettings,
};
use teahouse_store::{Entry, Merge, Order, Position, Slice};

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

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn paging_a_merge_gives_the_union_of_its_lists_in_order(
        lists in vec(vec(0..60_i64, 0..25), 1..6),
        depth in 1..8_usize,
        capacity in 1..12_usize,
        order in prop::sample::select(&[Order::Ascending, Order::Descending][..]),
    ) {
        let position = |time: &i64| Position::timed(hour(*time), "");
        let sorted = |times: Vec<i64>| {
            let ascending = BTreeSet::from_iter(times.iter().map(position)).into_iter();
            if order == Order::Ascending { Vec::from_iter(ascending) } else { ascending.rev().collect() }
        };
        let (mut paged, mut after) = (Vec::new(), None::<Position>);
        loop {
            let follows = |it: &Position| after.as_ref().is_none_or(|after| {
                if order == Order::Ascending { it > after } else { it < after }
            });
            let slices = lists.iter().map(|list| {
                let rest = sorted(list.clone()).into_iter().filter(follows);
                let entries = rest.map(|position| Entry { position, value: () }).collect();
                Slice { entries, resume_after: None }.take_first(depth)
            });
            let slice = Merge::of(order, capacity, slices);
            paged.extend(slice.entries.into_iter().map(|entry| entry.position));
            let Some(position) = slice.resume_after else { break };
            after = Some(position);
        }
        prop_assert_eq!(paged, sorted(lists.concat()));
    }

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

    #[test]
    fn readers_only_ever_see_an_approved_revision(steps in vec((0..3_u8, 1..6_u32), 0..20)) {
        let (mut content, mut latest, mut approved) = (Content::new(Status::Pending, 1), Some(1), None);
        for (step, revision) in steps {
            match step {
                0 => {
                    latest = latest.map(|body| body + 1);
                    content.edit(latest.unwrap_or(0));
                }
                1 => {
                    content.apply(&Act::Screen { revision, verdict: Verdict::Allow, causes: vec![] }, hour(0));
                    approved = latest.filter(|body| *body == revision).or(approved);
                }
                _ if revision == 1 => {
                    content.delete();
                    (latest, approved) = (None, None);
                }
                _ => {}
            }
            prop_assert_eq!((content.latest_body(), content.public_body()), (latest.as_ref(), approved.as_ref()));
        }
    }

    #[test]
    fn positions_sort_as_their_times_do(a in 0..250_000_000_000_000_000_i64, shift in 0..60_u32) {
        let times = [a, a >> shift].map(|micros| Timestamp::from_microsecond(micros).unwrap());
        let [first, second] = times.map(|time| Position::timed(time, "id"));
        prop_assert_eq!(first.cmp(&second), times[0].cmp(&times[1]));
        prop_assert_eq!(first.time(), Some(times[0]));
    }

    #[test]
    fn no_markdown_renders_a_script(parts in vec(prop::sample::select(&[
        "<script>", "</script>", "[a](", "![a](", "javascript:x", ")", "<", ">", "\n\n", "`", "\"", " onload=x ", "**", "<svg",
    ][..]), 0..14)) {
        let html = markdown::render(&parts.concat(), &Default::default());
        for dangerous in ["<script", "<svg", "=\"javascript:", "\" onload"] {
            let in_tag = html.split('<').skip(1).any(|rest| format!("<{}", rest.split('>').next().unwrap()).contains(dangerous));
            prop_assert!(!in_tag, "{html}");
        }
    }
}
