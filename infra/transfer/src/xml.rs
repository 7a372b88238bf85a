//! Streams chosen elements of an XML file, each as a small tree.

use std::{collections::HashMap, fmt::Display, path::Path, str::FromStr};

use anyhow::{Context, Result, anyhow, bail, ensure};
use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::Offset};
use quick_xml::{
    Reader, XmlVersion,
    events::{BytesStart, Event},
};
use teahouse_client::input::{self, Input, MAX_RECORD_BYTES};

const MAX_DEPTH: usize = 64;

/// An element. Its name has no prefix, because exports spell the namespaces in several ways.
#[derive(Default)]
pub struct Element {
    pub name: String,
    pub prefix: String,
    /// The file and line.
    pub place: String,
    attributes: HashMap<String, String>,
    pub text: String,
    pub children: Vec<Element>,
}

/// The elements to yield, each with its depth below the root. A nested one is yielded first, alone.
pub type Wanted = &'static [(usize, &'static str)];

pub struct Elements {
    file: String,
    root: &'static str,
    wanted: Wanted,
    reader: Reader<Input>,
    buffer: Vec<u8>,
    line: usize,
    open: Vec<Element>,
    root_seen: bool,
    /// What the file declares, if that is not UTF-8.
    other_encoding: Option<String>,
}

impl Elements {
    pub fn open(path: &Path, root: &'static str, wanted: Wanted) -> Result<Self> {
        let (file, input) = input::open(path)?;
        let mut reader = Reader::from_reader(input);
        reader.config_mut().expand_empty_elements = true;
        // Plugins write titles such as `Tea & Co` without escaping them.
        reader.config_mut().allow_dangling_amp = true;
        Ok(Self {
            file,
            root,
            wanted,
            reader,
            buffer: Vec::new(),
            line: 1,
            open: Vec::new(),
            root_seen: false,
            other_encoding: None,
        })
    }

    fn next_wanted(&mut self) -> Result<Option<Element>> {
        loop {
            self.line += self.buffer.iter().filter(|&&byte| byte == b'\n').count();
            self.buffer.clear();
            let is_wanted =
                |(depth, it): (usize, &Element)| self.wanted.contains(&(depth, it.name.as_str()));
            let is_inside = self.open.iter().enumerate().any(is_wanted);
            if !is_inside {
                self.reader.get_mut().set_limit(MAX_RECORD_BYTES);
            }
            let event = self.reader.read_event_into(&mut self.buffer);
            ensure!(
                self.reader.get_ref().limit() > 0,
                "an element is larger than {MAX_RECORD_BYTES} bytes"
            );
            // Some GBK is also valid UTF-8, with other characters. Only ASCII is the same in both.
            if let Some(encoding) = &self.other_encoding {
                let is_ascii = event.as_ref().map_or_else(
                    |it| !matches!(it, quick_xml::Error::Encoding(_)),
                    |it| it.is_ascii(),
                );
                ensure!(
                    is_ascii,
                    "declares the encoding {encoding}; convert it to UTF-8, as with `iconv -f {encoding} -t UTF-8`, and change the declaration"
                );
            }
            let text = match event.map_err(explained)? {
                Event::Decl(declaration) => {
                    let encoding =
                        declaration.encoding().transpose()?.map(|it| it.escape_debug().to_string());
                    self.other_encoding =
                        encoding.filter(|it| !it.replace('-', "").eq_ignore_ascii_case("utf8"));
                    continue;
                }
                Event::Start(start) => {
                    let element =
                        Element::begun_by(&start, format!("{} line {}", self.file, self.line))?;
                    let root = self.root;
                    let found = element.name.escape_debug();
                    ensure!(
                        !self.open.is_empty() || element.name == root,
                        "expected <{root}>, found <{found}>"
                    );
                    ensure!(
                        self.open.len() < MAX_DEPTH,
                        "elements are nested more than {MAX_DEPTH} deep"
                    );
                    self.root_seen = true;
                    self.open.push(element);
                    continue;
                }
                Event::End(_) => {
                    let element = self.open.pop().context("a tag closes nothing")?;
                    if is_wanted((self.open.len(), &element)) {
                        self.reader.get_mut().set_limit(MAX_RECORD_BYTES);
                        return Ok(Some(element));
                    }
                    if let Some(parent) = self.open.last_mut().filter(|_| is_inside) {
                        parent.children.push(element);
                    }
                    continue;
                }
                Event::Text(text) => text.xml10_content(),
                Event::CData(text) => text.xml10_content(),
                // Exports hold HTML's entities too, which XML does not define.
                Event::GeneralRef(name) => {
                    html_escape::decode_html_entities(&format!("&{};", &*name)).into_owned().into()
                }
                Event::Eof => {
                    ensure!(self.root_seen, "has no <{}> element", self.root);
                    let Some(unclosed) = self.open.last() else { return Ok(None) };
                    bail!("ends before </{}>; is it cut short?", unclosed.name.escape_debug());
                }
                _ => continue,
            };
            // Only leaves keep text, because the spaces between a million children would add up.
            if let Some(element) =
                self.open.last_mut().filter(|it| is_inside && it.children.is_empty())
            {
                element.text += &text;
            }
        }
    }
}

impl Iterator for Elements {
    type Item = Result<Element>;

    fn next(&mut self) -> Option<Result<Element>> {
        self.next_wanted().with_context(|| format!("{} line {}", self.file, self.line)).transpose()
    }
}

fn explained(error: quick_xml::Error) -> anyhow::Error {
    match error {
        quick_xml::Error::Encoding(_) => anyhow!("is not UTF-8; save it as UTF-8"),
        quick_xml::Error::Syntax(cause) => anyhow!("{cause}; is it cut short?"),
        other => other.into(),
    }
}

/// A time that names no offset is in UTC.
pub struct Time(pub Timestamp);

pub fn is_known(time: Timestamp) -> bool {
    time.as_duration() > SignedDuration::from_hours(24)
}

impl FromStr for Time {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let time = text.parse().or_else(|_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?));
        time.map(Self).map_err(|_| {
            format!("`{}` is not a time such as 2030-06-10 12:00:00", text.escape_debug())
        })
    }
}

impl Element {
    fn begun_by(start: &BytesStart<'_>, place: String) -> Result<Self> {
        let split = |name: &str| {
            name.split_once(':')
                .map_or((String::new(), name.to_owned()), |(a, b)| (a.to_owned(), b.to_owned()))
        };
        let mut attributes = HashMap::new();
        for attribute in start.attributes() {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0).map_err(explained)?;
            attributes.insert(split(attribute.key.0).1, value.into_owned());
        }
        let (prefix, name) = split(start.name().0);
        Ok(Self { name, prefix, place, attributes, ..Self::default() })
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.name == name)
    }

    /// A child's text, trimmed. Empty counts as absent.
    pub fn text_of(&self, name: &str) -> Option<&str> {
        self.child(name).map(|child| child.text.trim()).filter(|text| !text.is_empty())
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.attributes.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// An attribute or, without one, a child's text.
    pub fn optional<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>> {
        let parsed = self.attribute(name).or(self.text_of(name)).map(str::parse).transpose();
        parsed
            .map_err(|cause| anyhow!("{}: {name}: {cause}", self.child(name).unwrap_or(self).place))
    }

    /// A time, or `None` if it is missing or a placeholder: zeros, or the start of 1970.
    pub fn known_time(&self, name: &str) -> Option<Timestamp> {
        let Time(time) = self.optional(name).ok()??;
        is_known(time).then_some(time)
    }

    pub fn required<T: FromStr<Err: Display>>(&self, name: &str) -> Result<T> {
        self.optional(name)?
            .with_context(|| format!("{}: the {} has no {name}", self.place, self.name))
    }
}
