//! Reads word lists as Notepad and Excel save them. If a file could be read two ways, it asks.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, bail, ensure};
use teahouse_client::input::read_text;

use super::entries::{Line, LineOptions, may_be_heading};

#[derive(clap::Args)]
pub struct Layout {
    /// A table's column of entries, by its heading or its number from 1. Needed if there are several.
    #[arg(long)]
    column: Option<String>,
    /// Whether the first row is a heading. It is if --column names one.
    #[arg(long, value_name = "true|false")]
    header: Option<bool>,
    /// What separates a table's cells, if not a comma, or a tab in a .tsv file.
    #[arg(long)]
    delimiter: Option<char>,
    #[command(flatten)]
    reading: LineOptions,
}

impl Layout {
    pub fn read(&self, path: &Path) -> Result<Vec<String>> {
        let name = path.to_string_lossy().to_lowercase();
        let entries = self.entries(&read_text(path)?, name.trim_end_matches(".gz"));
        entries.with_context(|| format!("cannot read {}", path.display()))
    }

    fn entries(&self, text: &str, name: &str) -> Result<Vec<String>> {
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let is_json = name.ends_with(".json")
            || (text.trim_start().starts_with(['[', '{']) && text.contains('"'));
        let words = if is_json && !self.reading.literal {
            serde_json::from_str(text)
                .context("it looks like JSON, and is not an array of strings")?
        } else {
            let lines = match name.rsplit('.').next() {
                Some("csv") => self.cells(text, ',')?,
                Some("tsv") => self.cells(text, '\t')?,
                _ if self.column.is_some() || self.delimiter.is_some() => self.cells(text, '\t')?,
                _ => self.lines(text)?,
            };
            let is_named = self.column.as_ref().is_some_and(|it| it.parse::<usize>().is_err());
            self.reading.entries(lines, self.header.is_none() && !is_named)?
        };
        ensure!(words.iter().any(|word| !word.trim().is_empty()), "it has no entries");
        Ok(words)
    }

    fn lines(&self, text: &str) -> Result<Vec<Line>> {
        let lines = text.lines().map(str::trim).zip(1..).filter(|(line, _)| !line.is_empty());
        let lines = lines.skip(self.header.unwrap_or(false).into()).map(|(line, number)| {
            ensure!(
                !line.contains('\t'),
                "line {number}: it has columns between tabs; choose one with --column"
            );
            Ok(Line { number, text: line.to_owned(), is_cell: false })
        });
        lines.collect()
    }

    fn cells(&self, text: &str, usual: char) -> Result<Vec<Line>> {
        // This is Excel's own way to name the delimiter.
        let named = text.strip_prefix("sep=").and_then(|rest| rest.chars().next());
        let delimiter = self.delimiter.or(named).unwrap_or(usual);
        // The reader takes only one byte as a delimiter, and `，` has three.
        let (text, byte) = match u8::try_from(delimiter).ok().filter(u8::is_ascii) {
            Some(byte) => (text.to_owned(), byte),
            None => (text.replace(delimiter, "\t"), b'\t'),
        };
        let mut reader = csv::ReaderBuilder::new();
        reader.has_headers(false).flexible(true).trim(csv::Trim::All).delimiter(byte);
        let rows = reader.from_reader(text.as_bytes()).into_records().skip(named.is_some().into());
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        if self.delimiter.or(named).is_none() && !self.reading.split {
            for other in [';', '\t'].into_iter().filter(|other| *other != delimiter) {
                let is_split =
                    |row: &&csv::StringRecord| row.iter().any(|cell| cell.contains(other));
                ensure!(
                    2 * rows.iter().filter(is_split).count() <= rows.len(),
                    "most rows hold {other:?}; say what separates cells with --delimiter"
                );
            }
        }
        let (first_row, columns) = self.place(&rows)?;
        let mut lines = Vec::new();
        for row in rows.iter().skip(first_row) {
            let number = row.position().map_or(0, csv::Position::line);
            for cell in columns.iter().filter_map(|column| row.get(*column)) {
                ensure!(
                    !cell.contains('\n'),
                    "line {number}: the entry has a line break, or a quote that is not closed"
                );
                lines.push(Line { number, text: cell.to_owned(), is_cell: true });
            }
        }
        Ok(lines)
    }

    /// The row at which the entries begin, and their columns. Rows above a named heading are titles.
    fn place(&self, rows: &[csv::StringRecord]) -> Result<(usize, BTreeSet<usize>)> {
        let used =
            rows.iter().flat_map(|row| row.iter().enumerate().filter(|(_, cell)| !cell.is_empty()));
        let used = BTreeSet::from_iter(used.map(|(column, _)| column));
        let columns = match self.column.as_deref().map(|it| (it, it.parse::<usize>())) {
            Some((_, Ok(number))) => {
                [number.checked_sub(1).context("--column: the first is 1")?].into()
            }
            Some((name, Err(_))) => {
                let place = |(nth, row): (usize, &csv::StringRecord)| {
                    Some((
                        nth + 1,
                        [row.iter().position(|cell| cell.eq_ignore_ascii_case(name))?].into(),
                    ))
                };
                return rows
                    .iter()
                    .enumerate()
                    .find_map(place)
                    .with_context(|| format!("no column has the heading `{name}`"));
            }
            None if used.len() > 1 && !self.reading.split => {
                bail!(
                    "it has {} columns; choose one with --column, or take every cell with --split",
                    used.len()
                )
            }
            None => used,
        };
        // A title can stand above the heading.
        let mut top = rows.iter().take(3).filter_map(|row| row.get(*columns.first()?));
        if let (None, Some(heading)) = (self.header, top.rfind(|cell| may_be_heading(cell))) {
            bail!(
                "`{heading}` may be a heading; say so with --column '{heading}', or deny it with --header false"
            );
        }
        Ok((self.header.unwrap_or(false).into(), columns))
    }
}
