//! Turns text into a sparse vector of features.

use super::cues::{CUE_BUCKETS, cues};
use crate::fold::{Class, fold};

pub const BUCKETS: usize = 1 << 20;
/// The bucket of a feature that every text has. Those before it are the cues'.
const BIAS: usize = CUE_BUCKETS;
/// The value of the bias and of a cue, which is not diluted by the length of the text.
const FIXED_VALUE: f32 = 0.5;
const PASSAGE_CHARS: usize = 400;
/// Keeps the few n-grams of a very short text from counting as much as a sentence's.
const SMOOTHING: f32 = 16.0;
/// A rarity is stored as a whole number of these steps.
pub const RARITY_STEP: f32 = 0.5;
/// A number with this many digits may be a phone or QQ number.
const CONTACT_DIGITS: usize = 7;

pub type Char = (char, Class);

const SPACE: Char = (' ', Class::Space);
/// These private-use characters stand for any link, and any short or long number.
pub const LINK: Char = ('\u{E000}', Class::Unspaced);
pub const NUMBER: Char = ('\u{E001}', Class::Unspaced);
pub const LONG_NUMBER: Char = ('\u{E002}', Class::Unspaced);

fn normalised(text: &str) -> Vec<Char> {
    let mut folded = Vec::new();
    for c in html_escape::decode_html_entities(text).chars() {
        fold(c, |it| folded.push((it.c, it.class)));
    }
    folded.retain(|(c, _)| !matches!(c, '\u{200B}'..='\u{200F}' | '\u{2060}' | '\u{FEFF}'));
    let mut out = Vec::<Char>::new();
    let mut rest = folded.as_slice();
    while let Some(&(c, class)) = rest.first() {
        let begins = |word: &str| rest.iter().map(|it| it.0).take(word.len()).eq(word.chars());
        let run = |belongs: fn(&Char) -> bool| {
            1 + rest.iter().skip(1).take_while(|it| belongs(it)).count()
        };
        let is_word_start = out.last().is_none_or(|last| last.1 != Class::Letter);
        let (length, stands_for) = match class {
            Class::Space => (1, Some(SPACE).filter(|_| out.last() != Some(&SPACE))),
            Class::Digit => {
                let digits = run(|it| it.1 == Class::Digit);
                (digits, Some(if digits < CONTACT_DIGITS { NUMBER } else { LONG_NUMBER }))
            }
            _ if is_word_start && ["http://", "https://", "www."].into_iter().any(begins) => {
                (run(|it| it.0.is_ascii_graphic()), Some(LINK))
            }
            // Mentions are dropped, because whom a text mentions says nothing about it.
            _ if c == '@' && is_word_start => {
                (run(|it| it.0.is_ascii_alphanumeric() || it.0 == '_'), None)
            }
            // A third `o` or `!` in a row is dropped too.
            _ => (1, Some((c, class)).filter(|it| !out.ends_with(&[*it, *it]))),
        };
        out.extend(stands_for);
        rest = rest.get(length..).unwrap_or_default();
    }
    out
}

/// Splits a text into parts of about equal length, each ending at a space if one is near.
pub fn passages(text: &str) -> Vec<Vec<Char>> {
    let chars = normalised(text);
    let length = chars.len().div_ceil(chars.len().div_ceil(PASSAGE_CHARS).max(1));
    let mut passages = Vec::new();
    let mut rest = chars.as_slice();
    while !rest.is_empty() {
        let to_space = rest.iter().skip(length).take(20).position(|it| *it == SPACE).unwrap_or(0);
        let (passage, after) = rest.split_at(rest.len().min(length + to_space));
        passages.push(passage.to_vec());
        rest = after;
    }
    passages
}

/// This is FNV-1a over characters, because stored models need a hash that never changes.
fn hashed(hash: u64, c: char) -> u64 {
    (hash ^ u64::from(c)).wrapping_mul(0x0100_0000_01B3)
}

fn bucket(hash: u64) -> u32 {
    let mixed = (hash ^ (hash >> 29)).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BUCKETS.ilog2());
    narrow(usize::try_from(mixed).unwrap_or(0).max(BIAS + 1))
}

const CHAR_SEED: u64 = 0xCBF2_9CE4_8422_2325;
const WORD_SEED: u64 = !CHAR_SEED;

pub struct Features {
    /// Buckets, and how often each occurs.
    counts: Vec<(u32, u16)>,
    cues: Vec<usize>,
}

pub struct Vector(Vec<(u32, f32)>);

fn narrow(bucket: usize) -> u32 {
    u32::try_from(bucket).unwrap_or(0)
}

fn index(bucket: u32) -> usize {
    usize::try_from(bucket).unwrap_or(0)
}

impl Features {
    /// A Chinese character says about as much as three letters, so its n-grams are shorter.
    pub fn of(passage: &[Char]) -> Self {
        let padded = [&[SPACE], passage, &[SPACE]].concat();
        let mut buckets = Vec::new();
        for start in 0..padded.len() {
            let mut hash = CHAR_SEED;
            let mut size = 0;
            for &(c, class) in padded.iter().skip(start) {
                (hash, size) = (
                    hashed(hash, c),
                    size + if c.is_ascii() || class == Class::Letter { 3 } else { 5 },
                );
                match size {
                    16.. => break,
                    5 | 8.. => buckets.push(bucket(hash)),
                    _ => {}
                }
            }
        }
        let mut previous = WORD_SEED;
        for word in passage.split(|it| it.1 != Class::Letter).filter(|word| !word.is_empty()) {
            let [alone, in_pair] = [WORD_SEED, hashed(previous, ' ')]
                .map(|seed| word.iter().map(|it| it.0).fold(seed, hashed));
            buckets.extend([bucket(alone), bucket(in_pair)]);
            previous = alone;
        }
        buckets.sort_unstable();
        let runs = buckets.chunk_by(|a, b| a == b);
        let counts = runs.filter_map(|run| Some((*run.first()?, run.len().try_into().ok()?)));
        Self { counts: counts.collect(), cues: cues(passage) }
    }

    pub fn buckets(&self) -> impl Iterator<Item = usize> {
        self.counts.iter().map(|(bucket, _)| index(*bucket))
    }

    /// TF-IDF, scaled to about unit length.
    pub fn vector(&self, rarity: &[u8]) -> Vector {
        let weigh = |&(bucket, count): &(u32, u16)| {
            let rarity = rarity.get(index(bucket)).map_or(0.0, |it| f32::from(*it) * RARITY_STEP);
            (bucket, (1.0 + f32::from(count).ln()) * rarity)
        };
        let mut values = Vec::from_iter(self.counts.iter().map(weigh));
        let length =
            (SMOOTHING.powi(2) + values.iter().map(|(_, value)| value * value).sum::<f32>()).sqrt();
        values.iter_mut().for_each(|(_, value)| *value /= length);
        values.extend(self.cues.iter().chain([&BIAS]).map(|bucket| (narrow(*bucket), FIXED_VALUE)));
        Vector(values)
    }
}

impl Vector {
    pub fn dense(values: impl Iterator<Item = f32>) -> Self {
        Self((0..).zip(values).collect())
    }

    pub fn dot(&self, weight: impl Fn(usize) -> f32) -> f32 {
        self.0.iter().map(|&(bucket, value)| weight(index(bucket)) * value).sum()
    }

    pub fn entries(&self) -> impl Iterator<Item = (usize, f32)> {
        self.0.iter().map(|&(bucket, value)| (index(bucket), value))
    }
}
