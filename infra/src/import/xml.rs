//! Streams the `<row>` elements of an XML file, plain or gzipped.

use std::{
    collections::HashMap,
    fmt::Display,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    str::FromStr,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use flate2::read::MultiGzDecoder;
use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};

pub struct Rows {
    name: String,
    root: &'static str,
    reader: Reader<Box<dyn BufRead + Send>>,
    buffer: Vec<u8>,
    line: usize,
    depth: usize,
    root_seen: bool,
}

pub struct Row {
    /// The file and line.
    pub place: String,
    attributes: HashMap<String, String>,
}

impl Rows {
    /// Opens `name`, or else `name.gz`, whose root element must be `root`.
    pub fn open(folder: &Path, name: &str, root: &'static str) -> Result<Self> {
        let gzipped = !folder.join(name).exists();
        let missing = || format!("{} has no readable {name} or {name}.gz", folder.display());
        let name = if gzipped { format!("{name}.gz") } else { name.to_owned() };
        let file = File::open(folder.join(&name)).with_context(missing)?;
        let bytes: Box<dyn BufRead + Send> = if gzipped {
            Box::new(BufReader::new(MultiGzDecoder::new(file)))
        } else {
            Box::new(BufReader::new(file))
        };
        let reader = Reader::from_reader(bytes);
        Ok(Self { name, root, reader, buffer: Vec::new(), line: 1, depth: 0, root_seen: false })
    }

    fn next_row(&mut self) -> Result<Option<Row>> {
        loop {
            self.line += self.buffer.iter().filter(|&&byte| byte == b'\n').count();
            self.buffer.clear();
            let event = self.reader.read_event_into(&mut self.buffer).map_err(explained)?;
            let (element, opens) = match event {
                Event::Start(element) => (element, true),
                Event::Empty(element) => (element, false),
                Event::End(_) => {
                    self.depth -= 1;
                    continue;
                }
                Event::Eof => {
                    ensure!(self.root_seen, "has no <{}> element", self.root);
                    ensure!(self.depth == 0, "ends before </{}>; is it cut short?", self.root);
                    return Ok(None);
                }
                _ => continue,
            };
            let (found, depth) = (element.name().0, self.depth);
            self.depth += usize::from(opens);
            match depth {
                0 if found == self.root => self.root_seen = true,
                0 => bail!("expected <{}>, found <{}>", self.root, found.escape_debug()),
                1 if found == "row" => {
                    let place = format!("{} line {}", self.name, self.line);
                    return Ok(Some(Row { place, attributes: attributes(&element)? }));
                }
                _ => {
                    bail!("expected a <row> with only attributes, found <{}>", found.escape_debug())
                }
            }
        }
    }
}

fn explained(error: quick_xml::Error) -> anyhow::Error {
    match error {
        quick_xml::Error::Encoding(_) => anyhow!("is not UTF-8; save it as UTF-8"),
        other => anyhow!("{other}"),
    }
}

fn attributes(element: &BytesStart<'_>) -> Result<HashMap<String, String>> {
    let mut attributes = HashMap::new();
    for attribute in element.attributes() {
        let attribute = attribute?;
        let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(explained)?;
        attributes.insert(attribute.key.0.to_owned(), value.into_owned());
    }
    Ok(attributes)
}

impl Iterator for Rows {
    type Item = Result<Row>;

    fn next(&mut self) -> Option<Result<Row>> {
        self.next_row().with_context(|| format!("{} line {}", self.name, self.line)).transpose()
    }
}

impl Row {
    /// An empty attribute counts as absent.
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let value = self.attributes.get(name).filter(|value| !value.is_empty());
        let parsed = value.map(|value| value.parse()).transpose();
        parsed.map_err(|cause| anyhow!("{}: {name}: {cause}", self.place))
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.optional(name)?.with_context(|| format!("{}: the row has no {name}", self.place))
    }
}
