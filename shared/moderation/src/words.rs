//! Word lists. Each normalised form of a text is searched once, however many entries there are.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Range,
    sync::Arc,
};

use anyhow::Result;
use serde::Serialize;
use teahouse_domain::{
    Category, Invalid, ListName, Verdict, check_length,
    moderation::{ListAction, MAX_LIST_WORDS, WordList},
};
use utoipa::ToSchema;

use crate::{
    fold::Class,
    index::{Entry, Index},
    reading::{NormalisedText, Symbols},
};

/// This limit also bounds the work that one place in a text can cause.
const MAX_WORD_CHARS: usize = 100;

/// Checks and trims a list's words, and removes blanks and repeats.
pub fn tidy_words(words: &[String]) -> Result<Vec<&str>, Invalid> {
    check_length("too_many_words", "words", words.len(), MAX_LIST_WORDS)?;
    if let Some(index) =
        words.iter().position(|word| word.trim().chars().nth(MAX_WORD_CHARS).is_some())
    {
        let detail = format!("words[{index}]: has over {MAX_WORD_CHARS} characters");
        return Err(Invalid::new("text_too_long", detail));
    }
    let mut seen = HashSet::new();
    let trimmed = words.iter().map(|word| word.trim().trim_start_matches('\u{FEFF}'));
    Ok(trimmed.filter(|word| !word.is_empty() && seen.insert(*word)).collect())
}

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
#[schema(as = WordMatch)]
pub struct Match {
    pub list: ListName,
    pub word: String,
    #[schema(required)]
    pub category: Option<Category>,
    /// As a homophone or in pinyin, which never blocks.
    pub by_sound: bool,
    pub verdict: Verdict,
    /// The first place where it matched, as it was written.
    pub text: String,
}

struct Matcher {
    spelt: Index,
    /// Entries that begin or end in a symbol, such as `c++` or an emoji, need their symbols.
    literal: Index,
    sounded: Index,
}

struct NormalisedTexts {
    plain: NormalisedText,
    with_stand_ins: Option<NormalisedText>,
    literal: NormalisedText,
    sounds: NormalisedText,
}

impl NormalisedTexts {
    fn of(text: &str) -> Self {
        let plain = NormalisedText::of(text, Symbols::Skipped);
        let literal = NormalisedText::of(text, Symbols::Kept);
        let with_stand_ins =
            literal.has_stand_ins().then(|| NormalisedText::of(text, Symbols::AsLetters));
        Self { sounds: plain.by_sound(), plain, with_stand_ins, literal }
    }
}

impl Matcher {
    fn new(lists: Vec<(ListName, WordList, Vec<String>)>) -> Result<Self> {
        let [mut spelt, mut literal, mut sounded] = [Vec::new(), Vec::new(), Vec::new()];
        for (name, settings, words) in lists {
            let list = Arc::new((name, settings));
            for word in &words {
                let kept = NormalisedText::of(word, Symbols::Kept);
                if [kept.units.first(), kept.units.last()]
                    .iter()
                    .flatten()
                    .any(|it| it.folded.class == Class::Symbol)
                {
                    literal.push(Entry::of(&list, word, &kept));
                    continue;
                }
                let plain = NormalisedText::of(word, Symbols::Skipped);
                spelt.push(Entry::of(&list, word, &plain));
                // One syllable has too many homophones to mean anything.
                let is_chinese =
                    plain.units.iter().filter(|it| it.folded.class == Class::Unspaced).count() > 1;
                if is_chinese && list.1.homophones && list.1.action != ListAction::Allow {
                    sounded.push(Entry::of(&list, word, &plain.by_sound()));
                }
            }
        }
        Ok(Self {
            spelt: Index::new(spelt)?,
            literal: Index::new(literal)?,
            sounded: Index::new(sounded)?,
        })
    }

    fn search<'a>(
        &'a self,
        readings: &NormalisedTexts,
        mut found: impl FnMut(&'a Entry, Range<usize>, bool),
    ) {
        for reading in [&readings.plain].into_iter().chain(&readings.with_stand_ins) {
            self.spelt.search(reading, false, &mut found);
        }
        self.literal.search(&readings.literal, false, &mut found);
        self.sounded.search(&readings.sounds, true, &mut found);
    }
}

pub struct WordLists {
    /// This is `None` if there are no words to find.
    flagged: Option<Matcher>,
    allowed: Matcher,
}

impl WordLists {
    pub fn new(lists: Vec<(ListName, WordList, Vec<String>)>) -> Result<Self> {
        let (allowed, flagged): (Vec<_>, Vec<_>) =
            lists.into_iter().partition(|it| it.1.action == ListAction::Allow);
        let flagged = (!flagged.is_empty()).then(|| Matcher::new(flagged)).transpose()?;
        Ok(Self { flagged, allowed: Matcher::new(allowed)? })
    }

    /// Finds the entries in a text, each at most once.
    pub fn find(&self, text: &str) -> Vec<Match> {
        let Some(flagged) = &self.flagged else { return Vec::new() };
        let readings = NormalisedTexts::of(text);
        // For each byte, the furthest end of an allowed phrase that begins at or before it.
        let mut allowed_until = vec![0; text.len()];
        self.allowed.search(&readings, |_, span, _| {
            allowed_until.get_mut(span.start).into_iter().for_each(|end| *end = span.end.max(*end));
        });
        allowed_until.iter_mut().fold(0, |furthest, end| {
            *end = furthest.max(*end);
            *end
        });

        let mut matches = BTreeMap::new();
        flagged.search(&readings, |entry, span, by_sound| {
            let (name, list) = &*entry.list;
            if allowed_until.get(span.start).is_none_or(|end| *end < span.end) {
                matches.entry((name, &entry.word)).or_insert_with(|| Match {
                    list: name.clone(),
                    word: entry.word.to_string(),
                    category: list.category.clone(),
                    by_sound,
                    verdict: if list.action == ListAction::Block && !by_sound {
                        Verdict::Block
                    } else {
                        Verdict::Hold
                    },
                    text: text
                        .get(span)
                        .unwrap_or_default()
                        .chars()
                        .take(2 * MAX_WORD_CHARS)
                        .collect(),
                });
            }
        });
        matches.into_values().collect()
    }
}
