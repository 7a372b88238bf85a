//! Normalises text for matching. Word-list entries are normalised the same way, so they compare.

use std::ops::Range;

use pinyin::ToPinyin;

use crate::fold::{Class, Folded, fold};

/// Symbols that are typed for letters.
const STAND_INS: [char; 3] = ['@', '$', '!'];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symbols {
    Skipped,
    /// The symbols in `STAND_INS` count as letters, and the rest are skipped.
    AsLetters,
    Kept,
}

/// What was skipped before a unit.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Apostrophe,
    Symbols,
    /// There was a space, with or without symbols.
    Space,
}

#[derive(Debug, Clone)]
pub struct Unit {
    pub folded: Folded,
    pub gap: Gap,
    /// The bytes of the original text.
    pub span: Range<usize>,
}

#[derive(Debug, Default)]
pub struct NormalisedText {
    pub units: Vec<Unit>,
    /// The units' characters, with look-alikes merged. This is what is searched.
    pub key: String,
    /// Where each unit begins in `key`.
    offsets: Vec<usize>,
    /// Whether its symbols stand for letters, and so are part of the words around them.
    pub has_letter_symbols: bool,
}

/// Maps look-alikes to one character. That is too coarse, so each match is then checked exactly.
fn merged(c: char) -> char {
    match c {
        '0' => 'o',
        '1' | 'l' | '!' => 'i',
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        other => other,
    }
}

impl NormalisedText {
    fn push(&mut self, unit: Unit, key: char) {
        self.offsets.push(self.key.len());
        self.key.push(key);
        self.units.push(unit);
    }

    pub fn of(text: &str, symbols: Symbols) -> Self {
        let has_letter_symbols = symbols == Symbols::AsLetters;
        let mut reading = Self { has_letter_symbols, ..Self::default() };
        let mut gap = Gap::Space;
        for (start, original) in text.char_indices() {
            fold(original, |folded| {
                let is_skipped = match symbols {
                    Symbols::Skipped => true,
                    Symbols::AsLetters => !STAND_INS.contains(&folded.c),
                    Symbols::Kept => false,
                };
                gap = match (folded.class, gap) {
                    (Class::Space, _) => Gap::Space,
                    (Class::Symbol, Gap::None) if is_skipped && matches!(folded.c, '\'' | '’') => {
                        Gap::Apostrophe
                    }
                    (Class::Symbol, Gap::Space) if is_skipped => Gap::Space,
                    (Class::Symbol, _) if is_skipped => Gap::Symbols,
                    _ => {
                        reading.push(
                            Unit { folded, gap, span: start..start + original.len_utf8() },
                            merged(folded.c),
                        );
                        Gap::None
                    }
                };
            });
        }
        reading
    }

    pub fn has_stand_ins(&self) -> bool {
        self.units.iter().any(|unit| STAND_INS.contains(&unit.folded.c))
    }

    /// Chinese as toneless pinyin, with a gap around each syllable. Tone numbers are gaps too.
    pub fn by_sound(&self) -> Self {
        let mut sounds = Self::default();
        let mut is_apart = false;
        for unit in &self.units {
            let syllable = unit.folded.c.to_pinyin().map(|it| it.plain());
            is_apart |=
                syllable.is_some() || unit.gap != Gap::None || unit.folded.class == Class::Digit;
            let own =
                (syllable.is_none() && unit.folded.class != Class::Digit).then_some(unit.folded.c);
            for c in syllable.unwrap_or_default().chars().chain(own) {
                let gap = if std::mem::take(&mut is_apart) { Gap::Space } else { Gap::None };
                sounds.push(
                    Unit { gap, ..unit.clone() },
                    if matches!(c, 'ü' | 'v') { 'u' } else { c },
                );
            }
            is_apart |= syllable.is_some();
        }
        sounds
    }

    /// The units that some bytes of `key` stand for.
    pub fn units_at(&self, bytes: Range<usize>) -> Range<usize> {
        let unit = |byte: usize| self.offsets.partition_point(|offset| *offset < byte);
        unit(bytes.start)..unit(bytes.end)
    }
}
