//! Finds word-list entries in a normalised text, and tells a disguise from a coincidence.

use std::{collections::HashMap, ops::Range, sync::Arc};

use aho_corasick::AhoCorasick;
use anyhow::Result;
use teahouse_domain::{ListName, moderation::WordList};

use crate::{
    fold::Class,
    reading::{Gap, NormalisedText, Unit},
};

/// A word that splits into one of these and more is prose, not a disguise: "the pen is".
const SMALL_WORDS: [&str; 40] = [
    "all", "am", "an", "and", "are", "as", "at", "be", "but", "by", "can", "do", "for", "go", "he",
    "her", "him", "his", "if", "in", "is", "it", "ll", "me", "my", "no", "not", "of", "on", "or",
    "re", "she", "so", "the", "to", "up", "us", "ve", "we", "who",
];

pub struct Entry {
    pub list: Arc<(ListName, WordList)>,
    pub word: Box<str>,
    /// The entry's characters, and whether a gap comes before each.
    shape: Box<[(char, bool)]>,
}

impl Entry {
    pub fn of(
        list: &Arc<(ListName, WordList)>,
        word: &str,
        reading: &NormalisedText,
    ) -> (String, Self) {
        let shape =
            reading.units.iter().map(|unit| (unit.folded.c, unit.gap != Gap::None)).collect();
        (reading.key.clone(), Self { list: list.clone(), word: word.into(), shape })
    }

    /// Whether `units` really spell the entry, given that their normalised characters match.
    fn is_spelt_by(&self, units: &[Unit]) -> bool {
        let letters =
            || units.iter().map(|unit| unit.folded).filter(|it| it.class == Class::Letter);
        let spells = |(unit, &(wanted, _)): (&Unit, &(char, bool))| match (unit.folded.c, wanted) {
            (c, wanted) if c == wanted => true,
            ('i', 'l') => unit.folded.was_capital && letters().any(|it| !it.was_capital),
            ('l', 'i') => {
                letters().all(|it| it.was_capital || it.c == 'l')
                    && letters().filter(|it| it.was_capital).count() > 1
            }
            // A digit or a symbol may stand for a letter, but a plain number is not a word.
            _ => wanted.is_alphabetic() && letters().next().is_some(),
        };
        units.iter().zip(&self.shape).all(spells) && !self.is_prose(units)
    }

    fn is_prose(&self, units: &[Unit]) -> bool {
        let mut pieces = vec![String::new()];
        for (nth, (unit, &(_, has_gap))) in units.iter().zip(&self.shape).enumerate() {
            match unit.gap {
                _ if nth == 0 || has_gap => {}
                Gap::None => {}
                Gap::Symbols => return false,
                Gap::Space | Gap::Apostrophe => pieces.push(String::new()),
            }
            pieces.last_mut().into_iter().for_each(|piece| piece.push(unit.folded.c));
        }
        pieces.len() > 1
            && pieces.iter().all(|piece| piece.len() > 1)
            && pieces.iter().any(|piece| SMALL_WORDS.contains(&piece.as_str()))
    }

    /// Chinese characters must match by syllable, so that 西安 is not 先. Pinyin may be joined.
    fn is_sounded_by(&self, units: &[Unit]) -> bool {
        let agrees = |(unit, &(_, begins)): (&Unit, &(char, bool))| match unit.folded.class {
            Class::Unspaced => (unit.gap != Gap::None) == begins,
            _ => unit.gap == Gap::None || begins,
        };
        units.iter().zip(&self.shape).all(agrees)
    }
}

/// Whether a word with `inner` at its edge ends there, given the unit beyond.
fn is_edge(inner: &Unit, outer: &Unit, gap: Gap) -> bool {
    let inner = inner.folded.class;
    let outer = outer.folded.class;
    match (inner, outer) {
        _ if gap != Gap::None => true,
        (Class::Unspaced, _) | (_, Class::Unspaced | Class::Symbol) => true,
        (Class::Letter, Class::Digit) => true,
        _ => false,
    }
}

pub struct Index {
    automaton: AhoCorasick,
    /// The entries of each pattern in the automaton.
    entries: Vec<Vec<Entry>>,
}

impl Index {
    pub fn new(keyed: Vec<(String, Entry)>) -> Result<Self> {
        let mut by_key = HashMap::<String, Vec<Entry>>::new();
        for (key, entry) in keyed.into_iter().filter(|(key, _)| !key.is_empty()) {
            by_key.entry(key).or_default().push(entry);
        }
        let (keys, entries): (Vec<_>, _) = by_key.into_iter().unzip();
        Ok(Self { automaton: AhoCorasick::new(keys)?, entries })
    }

    pub fn search<'a>(
        &'a self,
        reading: &NormalisedText,
        by_sound: bool,
        found: &mut impl FnMut(&'a Entry, Range<usize>, bool),
    ) {
        for candidate in self.automaton.find_overlapping_iter(&reading.key) {
            let place = reading.units_at(candidate.range());
            let units = reading.units.get(place.clone()).unwrap_or_default();
            let (Some(first), Some(last)) = (units.first(), units.last()) else { continue };
            let before = place.start.checked_sub(1).and_then(|nth| reading.units.get(nth));
            let after = reading.units.get(place.end);
            let is_whole = if by_sound {
                first.gap != Gap::None && after.is_none_or(|after| after.gap != Gap::None)
            } else {
                // No word begins at the `s` of "it's".
                let gap = if first.gap == Gap::Apostrophe
                    && units.get(1).is_some_and(|it| it.gap == Gap::Space)
                {
                    Gap::None
                } else {
                    first.gap
                };
                let is_own_symbol =
                    |unit: &Unit| unit.folded.class == Class::Symbol && !reading.has_letter_symbols;
                before.is_none_or(|it| is_own_symbol(first) || is_edge(first, it, gap))
                    && after.is_none_or(|it| is_own_symbol(last) || is_edge(last, it, it.gap))
            };
            for entry in self
                .entries
                .get(candidate.pattern().as_usize())
                .filter(|_| is_whole)
                .into_iter()
                .flatten()
            {
                if if by_sound { entry.is_sounded_by(units) } else { entry.is_spelt_by(units) } {
                    found(entry, first.span.start..last.span.end, by_sound);
                }
            }
        }
    }
}
