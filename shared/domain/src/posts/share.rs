//! Bare shares, which pass a post on and add nothing. A user has at most one of each post in each section.

use serde::{Deserialize, Serialize};

use super::{Post, PostBody, PostHead};
use crate::{PostId, SectionId, UserId};

const REMEMBERED_REPEATS: usize = 10;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct BareShareId {
    pub user: UserId,
    pub original: PostId,
    pub section: Option<SectionId>,
}

impl BareShareId {
    /// Returns the ID if a post with this head and body would be a bare share.
    pub fn of(head: &PostHead, body: &PostBody) -> Option<Self> {
        let original = head.shares.as_ref()?.id;
        let adds_nothing = body.is_empty()
            && body.title.is_none()
            && body.custom.is_none()
            && head.mentions.is_empty();
        adds_nothing.then(|| Self {
            user: head.author.clone(),
            original,
            section: head.section.clone(),
        })
    }

    /// Whether `post` is still this bare share. Deleting it, or adding text to it, ends that.
    pub fn describes(&self, post: &Post) -> bool {
        post.content.latest_body().and_then(|body| Self::of(&post.head, body)).as_ref()
            == Some(self)
    }
}

/// The post that is, or is about to be, a user's bare share.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BareShare {
    pub post: PostId,
    /// Recent requests that were answered with an existing share, each with that share. They are
    /// kept so that a retry does not share again after the share has been deleted.
    repeats: Vec<(PostId, PostId)>,
}

impl BareShare {
    pub fn new(post: PostId) -> Self {
        Self { post, repeats: Vec::new() }
    }

    /// Chooses the post to answer with. `request` is the ID that a new post would have.
    pub fn answer(&mut self, request: PostId, is_standing: bool) -> PostId {
        if let Some((_, answered)) = self.repeats.iter().find(|(known, _)| *known == request) {
            return *answered;
        }
        if !is_standing {
            self.post = request;
        } else if self.post != request {
            self.repeats.insert(0, (request, self.post));
            self.repeats.truncate(REMEMBERED_REPEATS);
        }
        self.post
    }
}
