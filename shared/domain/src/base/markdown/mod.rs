//! Markdown to sanitised HTML.

mod bare_urls;
mod parse;
#[cfg(test)]
mod tests;

use std::{fmt, sync::LazyLock};

use comrak::{Arena, Node, arena_tree::NodeEdge, nodes::NodeValue};

use self::parse::{options, parse};
use crate::{AttachmentSettings, Invalid, text};

pub use self::bare_urls::unescape_bare_urls;

/// The sanitiser's time grows with the square of the depth.
pub const MAX_NESTING: usize = 64;
/// Tables and link references let short text expand a great deal.
pub const MAX_HTML_BYTES: usize = 1_200_000;

static SANITISER: LazyLock<ammonia::Builder<'static>> = LazyLock::new(|| {
    let mut builder = ammonia::Builder::default();
    builder.link_rel(Some("nofollow noopener noreferrer ugc"));
    builder
});

/// Renders text that passed [`check`]. An image from a host that is not allowed becomes a link.
pub fn render(text: &str, hosts: &AttachmentSettings) -> String {
    let arena = Arena::new();
    let options = options();
    let document = parse(&arena, text);
    link_images(&arena, document, hosts);
    let mut html = String::new();
    // Writing to a string cannot fail.
    let _ = comrak::format_html(document, &options, &mut html);
    SANITISER.clean(&html).to_string()
}

fn link_images<'a>(arena: &'a Arena<'a>, document: Node<'a>, hosts: &AttachmentSettings) {
    let is_link = |node: Node<'_>| matches!(node.data().value, NodeValue::Link(_));
    for node in Vec::from_iter(document.descendants()) {
        let link = match &node.data().value {
            NodeValue::Image(image) if !hosts.allows(&image.url) => image.clone(),
            _ => continue,
        };
        if node.first_child().is_none() {
            node.append(arena.alloc(NodeValue::Text(link.url.clone().into()).into()));
        }
        // Links do not nest, so an image inside one leaves only its description.
        if node.ancestors().any(is_link) {
            Vec::from_iter(node.children()).into_iter().for_each(|child| node.insert_before(child));
            node.detach();
        } else {
            node.data_mut().value = NodeValue::Link(link);
        }
    }
}

/// The addresses of the text's images.
pub fn images(text: &str) -> Vec<String> {
    let arena = Arena::new();
    let nodes = parse(&arena, text).descendants();
    let url = |node: Node<'_>| match &node.data().value {
        NodeValue::Image(image) => Some(image.url.clone()),
        _ => None,
    };
    nodes.filter_map(url).collect()
}

/// How many links and images the text shows, bare URLs included.
pub fn links(text: &str) -> usize {
    let arena = Arena::new();
    let nodes = parse(&arena, text).descendants();
    nodes
        .filter(|node| matches!(node.data().value, NodeValue::Link(_) | NodeValue::Image(_)))
        .count()
}

/// The words that a reader sees, without markup and addresses.
pub fn shown(text: &str) -> String {
    let arena = Arena::new();
    let mut shown = String::new();
    for node in parse(&arena, text).descendants() {
        match &node.data().value {
            NodeValue::Text(text) => shown += text,
            NodeValue::Code(code) => shown += &code.literal,
            NodeValue::SoftBreak | NodeValue::LineBreak => shown.push('\n'),
            value if value.block() && !shown.is_empty() => shown.push('\n'),
            _ => {}
        }
    }
    shown
}

/// Whether a reader would see nothing, even once entities such as `&nbsp;` are decoded.
pub fn is_blank(text: &str) -> bool {
    let shows_nothing = |node: Node<'_>| match &node.data().value {
        NodeValue::Text(text) => text::is_blank(text),
        NodeValue::Document
        | NodeValue::Paragraph
        | NodeValue::SoftBreak
        | NodeValue::LineBreak => true,
        _ => false,
    };
    text::is_blank(text)
        || (text.contains('&') && parse(&Arena::new(), text).descendants().all(shows_nothing))
}

/// Refuses text that would be costly to render, which happens on every read.
pub fn check(field: &str, text: &str) -> Result<(), Invalid> {
    let refuse = |cause: String| Invalid::new("markdown_too_complex", format!("{field}: {cause}"));
    let arena = Arena::new();
    let options = options();
    let document = parse(&arena, text);
    let mut depth = 0;
    for edge in document.traverse() {
        match edge {
            NodeEdge::Start(_) if depth > MAX_NESTING => {
                return Err(refuse(format!("Markdown is nested more than {MAX_NESTING} deep")));
            }
            NodeEdge::Start(_) => depth += 1,
            NodeEdge::End(_) => depth -= 1,
        }
    }
    // An image takes the most bytes when it is shown as a link, so that form is measured.
    link_images(&arena, document, &AttachmentSettings::default());
    comrak::format_html(document, &options, &mut Allowance(MAX_HTML_BYTES))
        .map_err(|_| refuse(format!("Markdown gives more than {MAX_HTML_BYTES} bytes of HTML")))
}

/// Discards what is written, and fails once the allowance is spent.
struct Allowance(usize);

impl fmt::Write for Allowance {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 = self.0.checked_sub(text.len()).ok_or(fmt::Error)?;
        Ok(())
    }
}
