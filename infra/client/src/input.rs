//! Opens the files that users give: UTF-8 text, plain or gzipped.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read, Take},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use flate2::bufread::MultiGzDecoder;
use serde_json::{Map, Value};

/// This is many times the longest post, and still small enough to hold in memory.
pub const MAX_RECORD_BYTES: u64 = 16 << 20;

const GZIP_SIGNATURE: &[u8] = b"\x1F\x8B";
/// The first bytes of files that people give by mistake, and what to do instead.
const OTHER_FORMATS: [(&[u8], &str); 6] = [
    (b"PK\x03\x04", "a zip archive; unpack it or, if it is a workbook, save it as CSV UTF-8"),
    (b"\xD0\xCF\x11\xE0", "an Office document; save it as CSV UTF-8 or as plain text"),
    (b"BZh91AY", "a bzip2 archive; unpack it"),
    (b"\xFD7zXZ", "an xz archive; unpack it"),
    (b"7z\xBC\xAF", "a 7z archive; unpack it"),
    (b"Rar!\x1A", "a RAR archive; unpack it"),
];

/// An open file. Its reader resets the limit for each record.
pub type Input = Take<Box<dyn BufRead + Send>>;

/// Opens a file, and also returns the name to use for it in messages.
pub fn open(path: &Path) -> Result<(String, Input)> {
    let cannot_read = || format!("cannot read {}", path.display());
    let mut file = BufReader::new(File::open(path).with_context(cannot_read)?);
    let beginning = file.fill_buf().with_context(cannot_read)?;
    if let Some((_, format)) =
        OTHER_FORMATS.iter().find(|(signature, _)| beginning.starts_with(signature))
    {
        return Err(anyhow!("it is {format}").context(cannot_read()));
    }
    // The name is not trusted, because browsers and mail programs add and drop `.gz`.
    let bytes: Box<dyn BufRead + Send> = match beginning.starts_with(GZIP_SIGNATURE) {
        true => Box::new(BufReader::new(MultiGzDecoder::new(file))),
        false => Box::new(file),
    };
    Ok((path.file_name().unwrap_or_default().display().to_string(), bytes.take(MAX_RECORD_BYTES)))
}

/// Files that were joined have a byte order mark at the start of each part.
fn without_byte_order_marks(bytes: &[u8]) -> Result<String> {
    let advice = "save it as UTF-8 in Notepad, or as CSV UTF-8 in Excel";
    let text = str::from_utf8(bytes).ok().with_context(|| format!("it is not UTF-8; {advice}"))?;
    ensure!(
        !text.contains('\0'),
        "it has NUL characters, as UTF-16 does, and is not UTF-8 text; {advice}"
    );
    Ok(text.split_inclusive('\n').map(|line| line.trim_start_matches('\u{FEFF}')).collect())
}

pub fn read_text(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    let mut input = open(path)?.1.into_inner();
    let text = input
        .read_to_end(&mut bytes)
        .map_err(Into::into)
        .and_then(|_| without_byte_order_marks(&bytes));
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// Gives `take` each object of a JSON Lines file, with its file and line.
pub fn read_json_lines(
    path: &Path,
    mut take: impl FnMut(&str, Map<String, Value>) -> Result<()>,
) -> Result<()> {
    let (name, mut input) = open(path)?;
    let mut line = Vec::new();
    let mut is_empty = true;
    for number in 1.. {
        let place = format!("{name} line {number}");
        line.clear();
        input.set_limit(MAX_RECORD_BYTES);
        if input.read_until(b'\n', &mut line).context(place.clone())? == 0 {
            break;
        }
        ensure!(input.limit() > 0, "{place}: is longer than {MAX_RECORD_BYTES} bytes");
        let text = without_byte_order_marks(&line).context(place.clone())?;
        if !text.trim().is_empty() {
            is_empty = false;
            json_object(text.trim()).and_then(|fields| take(&place, fields)).context(place)?;
        }
    }
    ensure!(!is_empty, "{name} has no records");
    Ok(())
}

fn json_object(line: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(line).map_err(|error| {
        let message = error.to_string();
        let cause = message.split(" at line ").next().unwrap_or_default();
        anyhow!(
            "{cause:.200} at column {}; each line must be one whole JSON object",
            error.column()
        )
    })
}
