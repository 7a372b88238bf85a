//! Our dialect: GitHub's Markdown, adjusted to what people type in a comment box.

use comrak::{Arena, Node, Options, nodes::NodeValue};

use super::bare_urls;

pub fn options() -> Options<'static> {
    let mut options = Options::default();
    options.extension.autolink = true;
    options.extension.cjk_friendly_emphasis = true;
    options.extension.strikethrough = true;
    // This is the only way to tell `~a~` from `~~a~~`. `parse` puts the single tildes back.
    options.extension.subscript = true;
    options.extension.table = true;
    // Tags that a user types are shown as typed, not dropped.
    options.render.escape = true;
    options.render.hardbreaks = true;
    options
}

pub fn parse<'a>(arena: &'a Arena<'a>, text: &str) -> Node<'a> {
    let document = comrak::parse_document(arena, &bare_urls::mark_ends(text), &options());
    for node in Vec::from_iter(document.descendants()) {
        bare_urls::remove_marks(&mut node.data_mut().value);
        if matches!(node.data().value, NodeValue::Subscript) {
            restore_tildes(arena, node);
        }
    }
    document
}

/// People use a single tilde for a range, as in `3~5`.
fn restore_tildes<'a>(arena: &'a Arena<'a>, subscript: Node<'a>) {
    let tilde = || &*arena.alloc(NodeValue::Text("~".into()).into());
    for node in [vec![tilde()], subscript.children().collect(), vec![tilde()]].concat() {
        subscript.insert_before(node);
    }
    subscript.detach();
}
