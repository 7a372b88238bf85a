//! HTML bodies to Markdown.

use anyhow::{Result, ensure};
use htmd::{HtmlToMarkdown, node::Node};
use teahouse_domain::markdown::MAX_NESTING;

/// Far more than the longest post needs. The parser's time grows with the square of the nesting,
/// which this bounds before it starts.
const MAX_TAGS: usize = 20_000;

pub fn to_markdown(html: &str) -> Result<String> {
    let tags = html.matches('<').count();
    ensure!(tags <= MAX_TAGS, "the body has {tags} HTML tags; the limit is {MAX_TAGS}");
    let converter = HtmlToMarkdown::new();
    let tree = converter.html_to_tree(html)?;
    // The converter recurses, and would overflow the stack.
    ensure!(
        fits(&tree.root(), MAX_NESTING),
        "the body's HTML is nested more than {MAX_NESTING} deep"
    );
    Ok(converter.convert(tree)?)
}

fn fits(node: &Node<'_>, levels: usize) -> bool {
    node.children().into_iter().all(|child| levels > 0 && fits(&child, levels - 1))
}
