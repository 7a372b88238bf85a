//! Seeded properties of vectors, interests and a reader's order.

use std::collections::BTreeSet;

use crate::{
    CommentId, ModelId, Target,
    semantics::{
        Interests, KEPT_SIGNALS, Signal, SignalKind, UnitVector, Vector,
        for_you::{Blend, CommentCandidate, MAX_CHOSEN},
    },
};
use proptest::{collection::vec, prelude::*};

use crate::tests::seeded;

fn values(width: usize) -> impl Strategy<Value = Vec<f32>> {
    vec(-1.0..1.0_f32, width)
}

fn contenders(directions: &[UnitVector]) -> Vec<CommentCandidate<'_>> {
    let contender = |(direction, nth): (_, u8)| CommentCandidate {
        id: CommentId([nth; 12]),
        place: nth.into(),
        direction: Some(direction),
        is_familiar: false,
    };
    directions.iter().zip(0..).map(contender).collect()
}

fn places(chosen: Vec<CommentId>) -> Vec<u8> {
    chosen.into_iter().map(|id| id.0[0]).collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn quantising_keeps_the_direction_at_any_scale(values in values(384), power in -6..6) {
        let vector = Vector::of(&Vec::from_iter(values.iter().map(|it| it * 10_f32.powi(power))));
        prop_assert!(vector.direction().likeness(&UnitVector::of(values)) > 0.9999);
        prop_assert!(vector.sketch().direction().likeness(&vector.direction()) > 0.8);
    }

    #[test]
    fn interests_are_the_same_however_signals_are_repeated_and_reordered(
        acts in vec((any::<bool>(), 0..30_u8), 0..90),
        seed: u64,
    ) {
        let (mut versions, encoder) = ([0; 30], ModelId::built_in());
        let mut signals = Vec::from_iter(acts.into_iter().zip(0..).map(|((is_like, nth), at_micros)| {
            versions[usize::from(nth)] += u64::from(is_like);
            let (kind, version) = if is_like { (SignalKind::Like, versions[usize::from(nth)]) } else { (SignalKind::Read, 0) };
            let sketch = (!is_like || version % 2 == 1).then(|| Vector::of(&[1.0]).sketch());
            Signal { kind, target: Target::Comment(CommentId([nth; 12])), version, at_micros, sketch }
        }));
        let mut seen = BTreeSet::new();
        let latest = signals.iter().rev().filter(|it| it.kind == SignalKind::Like && seen.insert(it.target));
        let liked = Vec::from_iter(latest.take(KEPT_SIGNALS).filter(|it| it.sketch.is_some()).map(|it| it.target));

        let (mut in_order, mut shuffled) = (Interests::default(), Interests::default());
        in_order.note(&encoder, &signals);
        signals.extend_from_within(..);
        fastrand::Rng::with_seed(seed).shuffle(&mut signals);
        shuffled.note(&encoder, &[]);
        signals.chunks(3).for_each(|batch| shuffled.note(&encoder, batch));
        prop_assert_eq!(in_order.targets(SignalKind::Like), liked);
        prop_assert_eq!(shuffled, in_order);
    }

    #[test]
    fn a_choice_repeats_nothing_and_without_taste_or_variety_is_hot(all in vec(values(4), 1..60)) {
        let directions = Vec::from_iter(all.into_iter().map(UnitVector::of));
        let (contenders, count) = (contenders(&directions), directions.len().min(MAX_CHOSEN));
        prop_assert_eq!(BTreeSet::from_iter(Blend::default().choose(&directions[0], &contenders)).len(), count);
        let plain = Blend { interest: 0.0, variety: 0.0 }.choose(&directions[0], &contenders);
        prop_assert_eq!(places(plain), Vec::from_iter((0..).take(count)));
    }
}

#[test]
fn a_second_interest_comes_before_more_of_the_first_and_what_was_liked_gets_no_lift() {
    let directions = [[1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]]
        .map(|it| UnitVector::of(it.into()));
    let mut contenders = contenders(&directions);
    let both = UnitVector::of(vec![1.0, 1.0, 0.0]);
    assert_eq!(places(Blend::default().choose(&both, &contenders)), [0, 3, 1, 2]);
    contenders[3].is_familiar = true;
    assert_eq!(places(Blend::default().choose(&directions[3], &contenders))[0], 0);
}
