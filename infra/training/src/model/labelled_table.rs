//! A table of labelled texts, as a spreadsheet saves it.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use csv::{ReaderBuilder, StringRecord};
use teahouse_client::input::read_text;

const DELIMITERS: [u8; 3] = [b',', b';', b'\t'];
/// This leaves room for titles and empty rows above the heading.
const HEADING_ROWS: usize = 20;

/// The headings of the two columns, in any case, and the highest label. The lowest is 0.
pub struct Columns {
    pub text: &'static str,
    pub label: &'static str,
    pub highest_label: u8,
}

/// Where the heading was found.
struct Layout<'a> {
    columns: &'a Columns,
    delimiter: u8,
    heading: StringRecord,
    text: usize,
    label: usize,
}

fn rows(content: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<StringRecord>> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter);
    reader.from_reader(content.as_bytes()).into_records()
}

fn start_of(row: &StringRecord) -> usize {
    row.position().and_then(|it| it.byte().try_into().ok()).unwrap_or(0)
}

impl Columns {
    /// Each row's text and label.
    pub fn read(&self, path: &Path) -> Result<Vec<(String, u8)>> {
        let content = read_text(path)?.replace("\r\n", "\n");
        let examples = self.layout_of(&content).and_then(|layout| layout.examples(&content, path));
        examples.with_context(|| format!("cannot read {}", path.display()))
    }

    /// The delimiter is the one with which some row has both headings.
    fn layout_of(&self, content: &str) -> Result<Layout<'_>> {
        let layout = |delimiter, heading: StringRecord| {
            let column =
                |name| heading.iter().position(|cell| cell.trim().eq_ignore_ascii_case(name));
            let (text, label) = column(self.text).zip(column(self.label))?;
            Some(Layout { columns: self, delimiter, heading, text, label })
        };
        let found = DELIMITERS.into_iter().find_map(|delimiter| {
            rows(content, delimiter)
                .take(HEADING_ROWS)
                .flatten()
                .find_map(|row| layout(delimiter, row))
        });
        found.with_context(|| {
            format!("no row has the headings `{}` and `{}`", self.text, self.label)
        })
    }
}

impl Layout<'_> {
    fn examples(&self, content: &str, path: &Path) -> Result<Vec<(String, u8)>> {
        let mut rows = rows(content, self.delimiter).collect::<csv::Result<Vec<_>>>()?;
        rows.retain(|row| start_of(row) > start_of(&self.heading));
        let ends = rows.iter().skip(1).map(start_of).chain([content.len()]);
        let mut examples = Vec::new();
        for (row, end) in rows.iter().zip(ends) {
            // Files that were joined repeat their heading.
            if *row == self.heading || row.iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let typed = content.get(start_of(row)..end).unwrap_or_default();
            // A row's position is that of the empty lines above it.
            let line = row.position().map_or(0, csv::Position::line);
            let line =
                typed.bytes().take_while(|byte| *byte == b'\n').fold(line, |line, _| line + 1);
            if !self.has_swallowed_rows(row, typed) {
                examples.push(self.example(row).with_context(|| format!("line {line}"))?);
                continue;
            }
            // The published YouTube set has such a quote, so the row is repaired and not refused.
            let fault = format!(
                "line {line}: a quote is not closed, so its cell runs on into the rows below"
            );
            let lines = typed.lines().filter(|line| !line.trim().is_empty());
            let mended = lines
                .map(|line| self.example_on(line))
                .collect::<Result<Vec<_>>>()
                .ok()
                .context(fault.clone())?;
            eprintln!("{} {fault}; they are read as {} rows.", path.display(), mended.len());
            examples.extend(mended);
        }
        ensure!(!examples.is_empty(), "it has no examples");
        Ok(examples)
    }

    /// Reads a line whose quotes cannot be trusted. Any extra cells are parts of its text.
    fn example_on(&self, line: &str) -> Result<(String, u8)> {
        let delimiter = char::from(self.delimiter).to_string();
        let mut cells = Vec::from_iter(line.split(&delimiter).map(str::to_owned));
        let surplus =
            cells.len().checked_sub(self.heading.len()).context("it has too few cells")?;
        let text = Vec::from_iter(cells.drain(self.text..=self.text + surplus)).join(&delimiter);
        cells.insert(self.text, text);
        self.example(&cells.iter().map(|cell| cell.trim_matches('"')).collect())
    }

    fn example(&self, row: &StringRecord) -> Result<(String, u8)> {
        let cells = row.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty());
        if row.len() <= self.text.max(self.label)
            || cells.into_iter().any(|(nth, _)| nth >= self.heading.len())
        {
            bail!("it has {} cells, and the heading has {}", row.len(), self.heading.len());
        }
        let Columns { label, highest_label, .. } = self.columns;
        let found = self.label_in(row).with_context(|| {
            let cell = row.get(self.label).unwrap_or_default();
            format!("{label} is `{cell:.40}`, and must be a whole number from 0 to {highest_label}")
        })?;
        let text = row.get(self.text).filter(|text| !text.trim().is_empty());
        Ok((text.with_context(|| format!("{} is empty", self.columns.text))?.to_owned(), found))
    }

    /// A spreadsheet may write 1 as `1.0` or `1,0`.
    fn label_in(&self, row: &StringRecord) -> Option<u8> {
        let number: f64 = row.get(self.label)?.trim().replace(',', ".").parse().ok()?;
        (0..=self.columns.highest_label).find(|label| f64::from(*label) == number)
    }

    /// Whether an unclosed quote has swallowed the next rows, which the CSV reader does not report.
    /// A correctly quoted cell can be found again in the file, and has no whole row among its
    /// lines.
    fn has_swallowed_rows(&self, row: &StringRecord, typed: &str) -> bool {
        let is_row = |line: &str| {
            let row = rows(line, self.delimiter).flatten().next();
            row.is_some_and(|row| row.len() == self.heading.len() && self.label_in(&row).is_some())
        };
        row.iter().filter(|cell| cell.contains('\n')).any(|cell| {
            !typed.contains(&format!("\"{}\"", cell.replace('"', "\"\"")))
                || cell.lines().skip(1).any(is_row)
        })
    }
}
