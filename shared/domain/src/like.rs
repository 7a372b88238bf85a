//! Likes.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    content::Origin,
    ids::{Target, UserId},
    thread::TopComment,
};

/// A like is never removed, only switched off, so its versions never restart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Like {
    #[serde(flatten)]
    pub head: LikeHead,
    pub active: bool,
    /// When `active` last changed.
    pub since: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LikeHead {
    pub user: UserId,
    pub target: Target,
    /// Who wrote the target.
    pub recipient: UserId,
    /// The target, if it is a top-level comment: a like moves it in hot lists.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_comment: Option<TopComment>,
    pub created_at: Timestamp,
    pub origin: Origin,
}

impl Like {
    /// The like switched on; `head` is used only if there has never been one.
    pub fn switched_on(current: Option<Self>, head: LikeHead, now: Timestamp) -> Self {
        match current {
            Some(like) => like.switched(true, now),
            None => Self { head, active: true, since: now },
        }
    }

    pub fn switched(self, active: bool, now: Timestamp) -> Self {
        if self.active == active { self } else { Self { active, since: now, ..self } }
    }
}
