//! Comments and replies.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Invalid,
    content::{Content, Origin},
    ids::{CircleId, CommentId, Fingerprint, PostId, Target, UserId},
    markdown,
    post::PostHead,
    text,
    thread::{CommentList, TopComment},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Comment {
    #[serde(flatten)]
    pub head: CommentHead,
    pub content: Content<CommentBody>,
    /// Outlives deletion, so that a late repeat of the request is still recognised.
    pub request: Fingerprint,
}

/// What never changes about a comment. It names only its parent, so its size does not grow
/// with its depth.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CommentHead {
    pub id: CommentId,
    pub post_id: PostId,
    pub parent_id: Option<CommentId>,
    /// When the parent was written, if it is a top-level comment: a reply moves it in hot lists.
    pub top_parent_at: Option<Timestamp>,
    pub circle: Option<CircleId>,
    pub author: UserId,
    /// Who wrote the parent comment or, without one, the post.
    pub recipient: UserId,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub mentions: Vec<UserId>,
    pub created_at: Timestamp,
    pub origin: Origin,
}

/// Who writes a new comment, and when.
pub struct Authorship {
    pub id: CommentId,
    pub author: UserId,
    pub mentions: Vec<UserId>,
    pub created_at: Timestamp,
    pub origin: Origin,
}

impl CommentHead {
    pub fn on_post(post: &PostHead, circle: Option<CircleId>, new: Authorship) -> Self {
        Self {
            id: new.id,
            post_id: post.id,
            parent_id: None,
            top_parent_at: None,
            circle,
            author: new.author,
            recipient: post.author.clone(),
            mentions: new.mentions,
            created_at: new.created_at,
            origin: new.origin,
        }
    }

    pub fn reply(&self, new: Authorship) -> Self {
        Self {
            id: new.id,
            post_id: self.post_id,
            parent_id: Some(self.id),
            top_parent_at: self.parent_id.is_none().then_some(self.created_at),
            circle: self.circle.clone(),
            author: new.author,
            recipient: self.author.clone(),
            mentions: new.mentions,
            created_at: new.created_at,
            origin: new.origin,
        }
    }

    /// What it answers.
    pub fn target(&self) -> Target {
        self.parent_id.map_or(Target::Post(self.post_id), Target::Comment)
    }

    pub fn as_top(&self) -> Option<TopComment> {
        self.parent_id.is_none().then(|| self.top(self.id, self.created_at))
    }

    pub fn top_parent(&self) -> Option<TopComment> {
        Some(self.top(self.parent_id?, self.top_parent_at?))
    }

    fn top(&self, id: CommentId, created_at: Timestamp) -> TopComment {
        TopComment { id, post_id: self.post_id, circle: self.circle.clone(), created_at }
    }

    /// The list that every comment is in: its thread's, or its parent's.
    pub fn home(&self) -> CommentList {
        self.parent_id.map_or(CommentList::Thread(self.post_id), CommentList::Replies)
    }

    pub fn circle_list(&self) -> Option<CommentList> {
        Some(CommentList::Circle(self.post_id, self.as_top()?.circle?))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CommentBody {
    pub text: String,
}

impl CommentBody {
    /// Checks what a user submits.
    pub fn check(&self) -> Result<(), Invalid> {
        self.check_limits()?;
        if markdown::is_blank(&self.text) { Err(text::empty("text")) } else { Ok(()) }
    }

    /// Checks an imported comment, which may have been empty at its source.
    pub fn check_limits(&self) -> Result<(), Invalid> {
        text::COMMENT_TEXT.check("text", &self.text)?;
        markdown::check("text", &self.text)
    }
}
