//! Labelled texts, each set split the same way every time into what trains and what tests.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use serde::Deserialize;
use teahouse_client::input;
use teahouse_domain::{Category, Fingerprint};
use teahouse_moderation::model::Example;
use teahouse_transfer::{html::to_markdown, stackexchange::rows};

use super::{homophones::disguised, labelled_table::Columns};

/// These are model-written, as no openly licensed set has Chinese advertising or small talk.
const WRITTEN: [(Option<&str>, &str); 3] = [
    (None, include_str!("examples/ordinary.txt")),
    (Some("spam"), include_str!("examples/spam.txt")),
    (Some("abuse"), include_str!("examples/abuse.txt")),
];

#[derive(clap::Args)]
pub struct Sources {
    /// A folder with the public sets `cold`, `davidson` and `youtube-spam`.
    #[arg(long, value_name = "DIR", required_unless_present = "examples")]
    data: Option<PathBuf>,
    /// A Stack Exchange dump, whose posts and comments count as ordinary.
    #[arg(long, value_name = "DIR")]
    stackexchange: Option<PathBuf>,
    /// JSON Lines of {"text", "categories"}, as `export` writes them; may be repeated.
    #[arg(long, value_name = "FILE")]
    examples: Vec<PathBuf>,
    /// Use every example. Otherwise about a fifth is kept from training, for evaluation.
    #[arg(long)]
    all: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Training,
    Evaluation,
}

pub struct Set {
    pub name: String,
    pub examples: Vec<Example>,
}

struct Labelled {
    example: Example,
    part: Part,
}

/// The split goes by the text, so that a repeated text is never on both sides.
fn labelled(text: String, labels: &[(&str, bool)], weight: f32) -> Result<Labelled> {
    let is_held_out =
        u8::from_str_radix(Fingerprint::of(&[&text]).as_str().get(..2).unwrap_or("0"), 16)? % 5
            == 0;
    let labels =
        labels.iter().map(|(name, label)| Ok((name.parse()?, *label))).collect::<Result<_>>()?;
    let part = if is_held_out { Part::Evaluation } else { Part::Training };
    Ok(Labelled { example: Example { text, labels, weight }, part })
}

const COLD: Columns = Columns { text: "TEXT", label: "label", highest_label: 1 };
const DAVIDSON: Columns = Columns { text: "tweet", label: "class", highest_label: 2 };
const YOUTUBE: Columns = Columns { text: "CONTENT", label: "CLASS", highest_label: 1 };

/// Half of COLD is offensive, which is more than in its own test split and far more than on a site.
fn cold(folder: &Path) -> Result<Vec<Labelled>> {
    let mut all = Vec::new();
    for (file, part) in [("train.csv", Part::Training), ("dev.csv", Part::Evaluation)] {
        for (text, label) in COLD.read(&folder.join(file))? {
            let weight = if label == 1 { 0.8 } else { 1.2 };
            all.push(Labelled {
                part,
                ..labelled(text, &[("abuse", label == 1), ("spam", false)], weight)?
            });
        }
    }
    Ok(all)
}

/// Makes disguised copies, which are used only for testing.
fn in_homophones(set: &[Labelled]) -> Vec<Labelled> {
    let tests = Vec::from_iter(set.iter().filter(|it| it.part == Part::Evaluation));
    let texts = disguised(&Vec::from_iter(tests.iter().map(|it| it.example.text.as_str())));
    let swap = |(it, text): (&Labelled, _)| Labelled {
        example: Example { text, ..it.example.clone() },
        part: it.part,
    };
    tests.into_iter().zip(texts).map(swap).collect()
}

fn davidson(folder: &Path) -> Result<Vec<Labelled>> {
    let rows = DAVIDSON.read(&folder.join("train.csv"))?.into_iter();
    rows.map(|(text, class)| {
        labelled(text, &[("abuse", class != 2)], if class == 2 { 2.0 } else { 1.0 })
    })
    .collect()
}

/// The comments of the last video are kept for testing.
fn youtube(folder: &Path) -> Result<Vec<Labelled>> {
    let files =
        fs::read_dir(folder).with_context(|| format!("cannot read {}", folder.display()))?;
    let mut files = files.map(|file| Ok(file?.path())).collect::<Result<BTreeSet<_>>>()?;
    files.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("csv")));
    let mut all = Vec::new();
    for path in &files {
        let part = if Some(path) == files.last() { Part::Evaluation } else { Part::Training };
        for (text, class) in YOUTUBE.read(path)? {
            all.push(Labelled {
                part,
                ..labelled(text, &[("spam", class == 1)], if class == 1 { 8.0 } else { 3.0 })?
            });
        }
    }
    Ok(all)
}

fn stack_exchange(folder: &Path) -> Result<Vec<Labelled>> {
    let mut texts = Vec::new();
    for row in rows(folder, "Comments.xml", "comments")? {
        texts.extend(row?.optional::<String>("Text")?);
    }
    for row in rows(folder, "Posts.xml", "posts")? {
        texts.extend(row?.optional::<String>("Body")?.and_then(|html| to_markdown(&html).ok()));
    }
    texts
        .into_iter()
        .map(|text| labelled(text, &[("abuse", false), ("spam", false)], 1.0))
        .collect()
}

#[derive(Deserialize)]
struct Line {
    text: String,
    categories: Vec<Category>,
    source: Option<String>,
}

fn lines(path: &Path) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    input::read_json_lines(path, |_, fields| {
        let mut line: Line = serde_path_to_error::deserialize(&fields)?;
        // `Spam` and `spam` are one category.
        for category in &mut line.categories {
            *category = category.as_str().to_lowercase().parse()?;
        }
        lines.push(line);
        Ok(())
    })?;
    Ok(lines)
}

/// A clean text is an example against every category. Any other says nothing of the rest.
fn by_categories(
    text: String,
    own: &[&str],
    known: &BTreeSet<&str>,
    weight: f32,
) -> Result<Labelled> {
    let names = if own.is_empty() { Vec::from_iter(known.iter().copied()) } else { own.to_vec() };
    labelled(text, &Vec::from_iter(names.into_iter().map(|name| (name, !own.is_empty()))), weight)
}

impl Sources {
    pub fn has_public_data(&self) -> bool {
        self.data.is_some()
    }

    pub fn read(&self, part: Part) -> Result<Vec<Set>> {
        let mut sets = Vec::new();
        if let Some(data) = &self.data {
            let cold = cold(&data.join("cold"))?;
            let disguised = (part == Part::Evaluation).then(|| in_homophones(&cold));
            sets.push(("COLD".to_owned(), cold));
            sets.extend(disguised.map(|set| ("COLD in homophones".to_owned(), set)));
            sets.push(("Davidson".to_owned(), davidson(&data.join("davidson"))?));
            sets.push(("YouTube".to_owned(), youtube(&data.join("youtube-spam"))?));
        }
        if let Some(folder) = &self.stackexchange {
            sets.push(("Stack Exchange".to_owned(), stack_exchange(folder)?));
        }
        let files = self
            .examples
            .iter()
            .map(|path| Ok((path, lines(path)?)))
            .collect::<Result<BTreeMap<_, _>>>()?;
        let named =
            files.values().flatten().flat_map(|line| &line.categories).map(Category::as_str);
        let known = BTreeSet::from_iter(named.chain(["abuse", "spam"]));
        for (path, lines) in &files {
            let examples = lines.iter().map(|line| {
                // Users' reports are less sure than a moderator's decision.
                let weight = if line.source.as_deref() == Some("reports") { 1.0 } else { 3.0 };
                by_categories(
                    line.text.clone(),
                    &Vec::from_iter(line.categories.iter().map(Category::as_str)),
                    &known,
                    weight,
                )
            });
            sets.push((path.display().to_string(), examples.collect::<Result<_>>()?));
        }
        // The built-in model has seen these, so they can test only a model trained from nothing.
        if part == Part::Training || self.has_public_data() {
            let written = WRITTEN
                .iter()
                .flat_map(|(category, text)| text.lines().map(move |line| (line, category)));
            let written = written.map(|(line, category)| {
                by_categories(
                    line.to_owned(),
                    category.as_slice(),
                    &known,
                    if category.is_some() { 20.0 } else { 6.0 },
                )
            });
            sets.push(("Model-written".to_owned(), written.collect::<Result<_>>()?));
        }
        let keep = |all: Vec<Labelled>| {
            all.into_iter().filter(|it| self.all || it.part == part).map(|it| it.example).collect()
        };
        Ok(sets.into_iter().map(|(name, all)| Set { name, examples: keep(all) }).collect())
    }
}
