//! HTML bodies to Markdown.

use anyhow::{Result, ensure};

/// Far more than the longest post needs. The parser's time grows with the square of the nesting,
/// which this bounds before it starts.
const MAX_TAGS: usize = 20_000;

pub fn to_markdown(html: &str) -> Result<String> {
    let tags = html.matches('<').count();
    ensure!(tags <= MAX_TAGS, "the body has {tags} HTML tags; the limit is {MAX_TAGS}");
    Ok(htmd::convert(html)?)
}
