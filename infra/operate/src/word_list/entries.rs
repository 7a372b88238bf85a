//! Turns the lines of a word list into entries. A line that would give an entry which nobody meant
//! is refused, because its words would then pass screening unnoticed.

use anyhow::{Result, bail};

const SEPARATORS: [char; 7] = [',', '，', '、', '|', '｜', ';', '；'];
/// Parts of a first line that make it more likely a title than an entry.
const TITLE_WORDS: [&str; 14] = [
    "word",
    "term",
    "phrase",
    "list",
    "blocklist",
    "blacklist",
    "keyword",
    "wordlist",
    "敏感词",
    "屏蔽词",
    "违禁词",
    "关键词",
    "词库",
    "词表",
];

/// A line of a text file, or a cell of a table.
pub struct Line {
    pub number: u64,
    pub text: String,
    /// A table's quotes show that a comma belongs to the entry.
    pub is_cell: bool,
}

#[derive(clap::Args)]
pub struct LineOptions {
    /// Take each part of a line between , ， 、 | or ; as an entry.
    #[arg(long, conflicts_with = "literal")]
    pub split: bool,
    /// Take each line as one entry, even if it has such a separator, a count, or a leading #.
    #[arg(long)]
    pub literal: bool,
}

fn ends_in_count(text: &str) -> bool {
    let word = text.trim_end_matches(')').trim_end_matches(|c: char| c.is_ascii_digit());
    let has_digits = word.len() < text.trim_end_matches(')').len();
    has_digits
        && word.ends_with([' ', '\u{3000}', ':', '：', '('])
        && word.chars().any(char::is_alphabetic)
}

/// A list that was copied from a chat or a README may still have its code fence.
fn is_comment(text: &str) -> bool {
    text.starts_with("```")
        || text.starts_with('#')
            && text.trim_start_matches('#').chars().next().is_none_or(char::is_whitespace)
}

pub fn may_be_heading(text: &str) -> bool {
    let text = text.to_lowercase();
    let mut words =
        text.split(|c: char| !c.is_alphanumeric()).map(|word| word.trim_end_matches('s'));
    text.ends_with([':', '：'])
        || ["词", "词语"].contains(&text.as_str())
        || words.any(|word| {
            TITLE_WORDS.iter().any(|it| word == *it || (!it.is_ascii() && word.contains(it)))
        })
}

/// Whether the first line reads like a title, or stands apart above all the others.
fn has_title(lines: &[Line]) -> bool {
    let [first, rest @ ..] = lines else { return false };
    let is_one_block = rest.len() > 1
        && rest.windows(2).all(|it| matches!(it, [a, b] if b.number == a.number + 1));
    let stands_apart = is_one_block && rest.first().is_some_and(|it| it.number > first.number + 1);
    may_be_heading(&first.text) || stands_apart
}

impl LineOptions {
    /// `may_have_title` is false once the user has said where the entries begin.
    pub fn entries(&self, mut lines: Vec<Line>, may_have_title: bool) -> Result<Vec<String>> {
        if self.literal {
            return Ok(lines.into_iter().map(|line| line.text).collect());
        }
        for line in &mut lines {
            line.text = line
                .text
                .trim_matches(|c: char| c.is_whitespace() || SEPARATORS.contains(&c))
                .to_owned();
        }
        lines.retain(|line| !line.text.is_empty() && !is_comment(&line.text));
        if let Some(Line { number, text, .. }) =
            lines.first().filter(|_| may_have_title && has_title(&lines))
        {
            bail!(
                "line {number}: `{text:.40}` may be a heading; skip it with --header true, or keep it with --header false"
            );
        }
        let has_counts =
            2 * lines.iter().filter(|line| ends_in_count(&line.text)).count() >= lines.len();
        let mut entries = Vec::new();
        for Line { number, text, is_cell } in &lines {
            let separator =
                text.chars().find(|c| SEPARATORS.contains(c) && !(*is_cell && *c == ','));
            let cause = match separator {
                _ if text.starts_with('#') => {
                    "begins with #; put a space after the # of a comment".to_owned()
                }
                _ if has_counts && ends_in_count(text) => {
                    "ends in a number, which may be a count; remove the counts".to_owned()
                }
                Some(separator)
                    if text
                        .rsplit(separator)
                        .next()
                        .is_some_and(|it| it.trim().parse::<u32>().is_ok())
                        && !self.split =>
                {
                    format!(
                        "ends in a number, which may be a count; leave it out with --delimiter '{separator}' --column 1"
                    )
                }
                Some(separator) if !self.split => {
                    format!("has `{separator}` in it; make an entry of each part with --split")
                }
                _ => {
                    let parts = text.split(|c| self.split && SEPARATORS.contains(&c));
                    entries.extend(parts.map(str::to_owned));
                    continue;
                }
            };
            bail!("line {number}: `{text:.40}` {cause}, or take each line as it is with --literal");
        }
        Ok(entries)
    }
}
