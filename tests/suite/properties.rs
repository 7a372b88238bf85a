//! Seeded properties of list order and word matching. Those of the domain are beside its code.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};
use teahouse_domain::{
    Fingerprint,
    moderation::{ListAction, WordList},
};
use teahouse_moderation::WordLists;
use teahouse_store::{Entry, Merge, Order, Position, Slice};

fn hour(hours: i64) -> Timestamp {
    Timestamp::constant(1_900_000_000, 0) + SignedDuration::from_hours(hours)
}

fn seeded() -> ProptestConfig {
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
    fn positions_sort_as_their_times_do(a in 0..250_000_000_000_000_000_i64, shift in 0..60_u32) {
        let times = [a, a >> shift].map(|micros| Timestamp::from_microsecond(micros).unwrap());
        let [first, second] = times.map(|time| Position::timed(time, "id"));
        prop_assert_eq!(first.cmp(&second), times[0].cmp(&times[1]));
        prop_assert_eq!(first.time(), Some(times[0]));
    }

    #[test]
    fn no_mix_of_disguises_hides_a_word(
        letters in vec((0..4_usize, select(&["", "", "\u{200B}", ".", "*", "🍵", "\u{301}", "_"][..])), 6),
        around in select(&[("", ""), ("a ", " b"), ("去", "玩"), ("(", ")")][..]),
    ) {
        let forms = ["casino", "CASINO", "ｃａｓｉｎｏ", "саѕіոο"];
        let list = WordList { action: ListAction::Block, category: None, homophones: true, count: 1, content: Fingerprint::of(&[]) };
        let lists = WordLists::new(vec![("l".parse().unwrap(), list, vec!["casino".into()])]).unwrap();
        let disguised: String = letters.iter().enumerate().map(|(nth, (form, gap))| format!("{}{gap}", forms[*form].chars().nth(nth).unwrap())).collect();
        prop_assert_eq!(lists.find(&format!("{}{disguised}{}", around.0, around.1)).len(), 1, "{}", disguised);
    }
}
