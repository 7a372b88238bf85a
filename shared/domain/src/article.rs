//! A host site's articles: how they name their threads, and how they differ from members' posts.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::{
    Invalid,
    content::Origin,
    ids::{ExternalId, Fingerprint, PostId, UserId},
    post::{Post, PostBody},
    text,
};

/// Query parameters that say where a reader came from, not what they read.
const TRACKING: [&str; 3] = ["utm_", "fbclid", "gclid"];

/// An external ID or a URL, hashed so that any text makes a short key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ArticleName(pub Fingerprint);

impl ArticleName {
    pub fn external(id: &ExternalId) -> Self {
        Self(Fingerprint::of(&["external", id.as_str()]))
    }

    /// The scheme, the fragment, a final slash and tracking parameters make no difference.
    pub fn url(text: &str) -> Result<Self, Invalid> {
        let url: Url = text::web_url("url", text)?;
        let mut query: Vec<_> = url.query_pairs().collect();
        query.retain(|(name, _)| !TRACKING.iter().any(|prefix| name.starts_with(prefix)));
        query.sort();
        let mut parts = vec!["url", url.authority(), url.path().trim_end_matches('/')];
        parts.extend(query.iter().flat_map(|(name, value)| [name.as_ref(), value.as_ref()]));
        Ok(Self(Fingerprint::of(&parts)))
    }
}

/// The post that a name is bound to, for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    pub post_id: PostId,
}

/// Stands as the request of a post that was made for an article.
pub fn request() -> Fingerprint {
    Fingerprint::of(&["article"])
}

impl Post {
    /// An article was bound by the host, or imported with its address. It belongs to the site, so
    /// nothing that happens to its author hides it.
    pub fn is_article(&self) -> bool {
        self.url.is_some() || self.request == request() || self.is_emptied_article()
    }

    /// The erasure took its address too, so any imported post may have been one.
    pub fn is_emptied_article(&self) -> bool {
        self.keeps_thread && (self.request == request() || self.head.origin != Origin::Live)
    }

    /// Publishes a deleted article again, with a new body.
    pub fn reopen_article(&mut self, body: PostBody) {
        if std::mem::take(&mut self.keeps_thread) {
            self.head.author = UserId::nobody();
        }
        self.request = request();
        self.content.reopen(body);
    }
}
