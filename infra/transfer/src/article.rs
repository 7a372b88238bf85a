//! What the importers of blogs share: articles, which are imported whatever their text, and HTML
//! comments.

use anyhow::Result;
use teahouse_domain::{
    operations::{ImportRecord, ImportedComment, ImportedPost},
    text,
};

use super::{html, spool::Spool};

/// An article's fields as its source has them.
pub struct Article<'a> {
    pub title: Option<&'a str>,
    pub html: Option<&'a str>,
    pub url: Option<&'a str>,
}

impl Spool {
    /// Text that cannot be imported is dropped, so that the article still gets its comments.
    pub fn article(
        &mut self,
        place: &str,
        article: &Article<'_>,
        mut post: ImportedPost,
    ) -> Result<ImportedPost> {
        (post.section, post.title) =
            (Some(self.section.clone()), article.title.and_then(html::to_title));
        post.url =
            article.url.filter(|url| text::check_web_url("url", url).is_ok()).map(str::to_owned);
        if article.url.is_some() && post.url.is_none() {
            self.summary.alter("posts without their link, which is no web address", place);
        }
        post.article = post.url.is_none();
        if let Some(source) = article.html {
            post.text = html::to_markdown(&html::with_breaks(source)).ok();
            if post.text.is_none() || post.body()?.check_limits().is_err() {
                post.text = None;
                self.summary.alter("posts without their text, which is past the limits", place);
            }
        }
        Ok(post)
    }

    /// The comment's `text` is HTML.
    pub fn add_html_comment(&mut self, place: &str, comment: ImportedComment) -> Result<()> {
        match html::to_markdown(&html::with_breaks(&comment.text)) {
            Ok(text) => {
                self.add(place, ImportRecord::Comment(ImportedComment { text, ..comment }))?
            }
            Err(cause) => self.summary.refuse("comments", place, cause),
        }
        Ok(())
    }
}
