//! Comments and replies.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Invalid,
    content::{Content, Origin},
    ids::{CircleId, CommentId, Fingerprint, PostId, UserId},
    markdown, text,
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
    pub circle: Option<CircleId>,
    pub author: UserId,
    /// Who wrote the parent comment or, without one, the post.
    pub recipient: UserId,
    pub created_at: Timestamp,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CommentBody {
    pub text: String,
}

impl CommentBody {
    /// Checks what a user submits.
    pub fn check(&self) -> Result<(), Invalid> {
        text::COMMENT_TEXT.require("text", &self.text)?;
        markdown::check("text", &self.text)
    }

    /// Checks an imported comment, which may have been empty at its source.
    pub fn check_limits(&self) -> Result<(), Invalid> {
        text::COMMENT_TEXT.check("text", &self.text)?;
        markdown::check("text", &self.text)
    }
}
