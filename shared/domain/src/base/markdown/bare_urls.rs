//! Finds where bare URLs end. A bare URL is one that is typed without link syntax.
//!
//! The parser ends a URL only at a space, and Chinese has no spaces. So we insert a mark that
//! begins with a space before the punctuation that ends a URL, and remove it after parsing.

use std::{collections::HashSet, ops::Range};

use comrak::{Arena, Node, nodes::NodeValue};

use super::parse;

/// U+FDD0 is a noncharacter, which Unicode keeps for a program's own use.
const END_MARK: &str = " \u{FDD0}";

/// This includes the wide space, and the quotes, dashes and ellipsis that other scripts share.
fn is_cjk_punctuation(c: char) -> bool {
    let is_in_cjk_block =
        matches!(c, '\u{3000}'..='\u{303F}' | '\u{FE10}'..='\u{FE6F}' | '\u{FF00}'..='\u{FF65}');
    (is_in_cjk_block && !c.is_alphanumeric()) || "“”‘…—".contains(c)
}

/// Finds each bare URL, from its `://` or `www.` on. The destination of a link is skipped.
fn spans(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    let mut start = None;
    // While a link's destination is being read, this is the bracket that will close it.
    let mut closer = None;
    for (at, c) in text.char_indices().chain([(text.len(), ' ')]) {
        let (before, rest) = text.split_at(at);
        let begins_destination = rest.starts_with("](") || rest.starts_with("]:");
        if c.is_whitespace() || is_cjk_punctuation(c) || begins_destination {
            spans.extend(start.take().map(|start| start..at));
        }
        let ends_word = c.is_ascii_whitespace() && !before.ends_with("]:");
        if begins_destination {
            closer = Some(')');
        } else if rest.starts_with("<http") {
            closer = Some('>');
        } else if ends_word || closer == Some(c) {
            closer = None;
        } else if closer.is_none() && (rest.starts_with("://") || rest.starts_with("www.")) {
            start.get_or_insert(at);
        }
    }
    spans
}

/// Applies `change` to each bare URL. Its second argument is the text after the URL.
fn rewrite(text: &str, change: impl Fn(&str, &str) -> String) -> String {
    let part = |range: Range<usize>| text.get(range).unwrap_or_default();
    let mut rewritten = String::new();
    let mut done = 0;
    for Range { start, end } in spans(text) {
        rewritten += part(done..start);
        rewritten += &change(part(start..end), part(end..text.len()));
        done = end;
    }
    rewritten + part(done..text.len())
}

pub fn mark_ends(text: &str) -> String {
    rewrite(text, |url, rest| {
        url.to_owned() + if rest.starts_with(is_cjk_punctuation) { END_MARK } else { "" }
    })
}

pub fn remove_marks(value: &mut NodeValue) {
    let text = match value {
        NodeValue::Text(text) if text.contains(END_MARK) => text.to_mut(),
        NodeValue::Code(code) => &mut code.literal,
        NodeValue::CodeBlock(block) => &mut block.literal,
        NodeValue::HtmlBlock(block) => &mut block.literal,
        NodeValue::HtmlInline(html) => html,
        NodeValue::Link(link) | NodeValue::Image(link) => &mut link.title,
        _ => return,
    };
    *text = text.replace(END_MARK, "");
}

/// Mends Markdown that was made from HTML. A converter escapes `_` and the like everywhere, but in
/// a bare URL the backslash would become part of the address.
pub fn unescape_bare_urls(text: &str) -> String {
    // A URL in code has the backslashes that its author typed, so only what is linked is changed.
    let arena = Arena::new();
    let linked = |node: Node<'_>| match &node.data().value {
        NodeValue::Link(link) => before_escape(&link.url).map(str::to_owned),
        _ => None,
    };
    let linked: HashSet<String> = parse(&arena, text).descendants().filter_map(linked).collect();
    rewrite(text, |url, _| match before_escape(url) {
        Some(beginning) if linked.contains(beginning) => {
            Vec::from_iter(url.split(r"\\").map(|part| part.replace('\\', ""))).join(r"\")
        }
        _ => url.to_owned(),
    })
}

/// Returns the URL from its host up to its first backslash, if it has one.
fn before_escape(url: &str) -> Option<&str> {
    let (beginning, _) = url.split_once('\\')?;
    Some(beginning.split_once("://").map_or(beginning, |(_scheme, rest)| rest))
}
