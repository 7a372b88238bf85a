use std::collections::BTreeMap;

use crate::comments::{CommentWeights, Engagement, MAX_SCORED, RankedComments};
use proptest::{collection::vec, prelude::*};

use crate::tests::{hour, seeded};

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
