//! Disguises Chinese as people do to get past a filter: with other characters of the same sound.

use std::collections::{BTreeMap, BTreeSet};

use pinyin::ToPinyin;

const SWAPPED_SHARE: f32 = 0.3;

/// Swaps characters for others in `texts` that sound the same, apart from their tone.
pub fn disguised(texts: &[&str]) -> Vec<String> {
    let sound = |c: char| c.to_pinyin().map(|it| it.plain());
    let mut by_sound = BTreeMap::<_, Vec<_>>::new();
    let mut dice = fastrand::Rng::with_seed(1);
    for c in BTreeSet::from_iter(texts.iter().flat_map(|text| text.chars())) {
        sound(c).into_iter().for_each(|sound| by_sound.entry(sound).or_default().push(c));
    }
    let mut swap = |c: char| {
        let alike = by_sound.get(sound(c)?).filter(|_| dice.f32() < SWAPPED_SHARE)?;
        dice.choice(Vec::from_iter(alike.iter().copied().filter(|other| *other != c)))
    };
    texts.iter().map(|text| text.chars().map(|c| swap(c).unwrap_or(c)).collect()).collect()
}
