//! HTML bodies to Markdown.

use anyhow::{Result, ensure};
use htmd::{
    HtmlToMarkdown,
    element_handler::{Element, HandlerResult, Handlers},
    node::Node,
};
use teahouse_domain::{
    markdown::{self, MAX_NESTING},
    text,
};

/// This is far more than the longest post needs. It limits the parser's time, which grows with the
/// square of the nesting.
const MAX_TAGS: usize = 20_000;

pub fn to_markdown(html: &str) -> Result<String> {
    let tags = html.matches('<').count();
    ensure!(tags <= MAX_TAGS, "the body has {tags} HTML tags; the limit is {MAX_TAGS}");
    let converter = HtmlToMarkdown::builder()
        .add_handler(vec!["del", "s", "strike"], struck)
        .add_handler(vec!["sup", "sub"], raised_or_lowered)
        .build();
    let tree = converter.html_to_tree(html)?;
    // The converter recurses, and would overflow the stack.
    ensure!(
        fits(&tree.root(), MAX_NESTING),
        "the body's HTML is nested more than {MAX_NESTING} deep"
    );
    Ok(markdown::unescape_bare_urls(&converter.convert(tree)?))
}

/// A strike cannot span paragraphs, or begin or end with a space.
fn struck(handlers: &dyn Handlers, element: &Element<'_>) -> Option<HandlerResult> {
    let content = handlers.walk_children_content(element.node, element.context);
    let strike = |paragraph: &str| match paragraph.trim() {
        "" => paragraph.to_owned(),
        words => paragraph.replacen(words, &format!("~~{}~~", words.replace("~~", "")), 1),
    };
    let is_code = element.context.literal;
    Some(
        if is_code {
            content
        } else {
            Vec::from_iter(content.split("\n\n").map(strike)).join("\n\n")
        }
        .into(),
    )
}

/// Markdown has no superscripts or subscripts, and 10³ must not become 103. Where Unicode lacks the
/// small characters, they are written as in plain text: `x^(n+k)`.
fn raised_or_lowered(handlers: &dyn Handlers, element: &Element<'_>) -> Option<HandlerResult> {
    const PLAIN: &str = "0123456789+-−=() ";
    let (small, sign) = match element.tag {
        "sup" => ("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ ", "^"),
        _ => ("₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎ ", r"\_"),
    };
    let content = handlers.walk_children_content(element.node, element.context);
    let shrink =
        |c: char| PLAIN.chars().zip(small.chars()).find(|(plain, _)| *plain == c).map(|it| it.1);
    let shrunk: Option<String> = content.chars().filter(|c| *c != '\\').map(shrink).collect();
    Some(shrunk.unwrap_or_else(|| format!("{sign}({content})")).into())
}

fn fits(node: &Node<'_>, levels: usize) -> bool {
    node.children().into_iter().all(|child| levels > 0 && fits(&child, levels - 1))
}

/// Gives bare line breaks the meaning that WordPress and Disqus give them.
pub fn with_breaks(html: &str) -> String {
    let mut marked = String::new();
    let mut is_preformatted = false;
    let mut lines = html.trim().lines().peekable();
    while let Some(line) = lines.next() {
        if let Some(at) = line.rfind("<pre").max(line.rfind("</pre")) {
            is_preformatted = line.rfind("<pre") == Some(at);
        }
        let trimmed = line.trim();
        let next = lines.peek().map_or("", |next| next.trim());
        let is_in_tag = trimmed
            .rfind('<')
            .is_some_and(|at| Some(at) > trimmed.rfind('>') && trimmed.contains('='));
        let is_between_tags = trimmed.ends_with("<br>")
            || trimmed.ends_with("/>")
            || (trimmed.ends_with('>') && next.starts_with('<'));
        marked += line;
        marked += match trimmed {
            _ if is_preformatted || is_in_tag => "\n",
            "" => "<p>",
            _ if next.is_empty() || is_between_tags => "\n",
            _ => "<br>",
        };
    }
    as_code(&marked)
}

/// Turns preformatted text into code, the only kind whose layout Markdown keeps.
fn as_code(html: &str) -> String {
    let mut parts = html.split("<pre");
    let before = parts.next().unwrap_or_default().to_owned();
    parts.fold(before, |done, part| match part.contains("<code") || !part.contains("</pre>") {
        true => done + "<pre" + part,
        false => {
            done + "<pre" + &part.replacen('>', "><code>", 1).replacen("</pre>", "</code></pre>", 1)
        }
    })
}

/// Titles can hold tags and entities too.
pub fn to_title(html: &str) -> Option<String> {
    let plain = markdown::shown(&to_markdown(html).ok()?);
    Some(plain.trim().chars().take(text::TITLE.graphemes).collect())
        .filter(|it: &String| !it.is_empty())
}
