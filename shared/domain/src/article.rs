//! A host site's articles: how they name their threads, and how they differ from members' posts.

use serde::{Deserialize, Serialize};

use crate::{
    content::Origin,
    ids::{ExternalId, Fingerprint, PostId, UserId},
    post::{Post, PostBody},
};

/// An external ID or a URL, hashed so that any text makes a short key.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct ArticleName(pub Fingerprint);

impl ArticleName {
    pub fn external(id: &ExternalId) -> Self {
        Self(Fingerprint::of(&["external", id.as_str()]))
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

    /// Whether its `external_id` is only what an import called it, so that the host may give it its own.
    pub fn awaits_hosts_id(&self) -> bool {
        self.external_id.is_none()
            || (self.head.origin != Origin::Live && self.request != request())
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
