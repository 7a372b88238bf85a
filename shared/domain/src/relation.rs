//! Likes and follows: facts that a user switches on and off.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Invalid,
    content::Origin,
    ids::{Target, UserId},
};

/// A relation is never removed, only switched off, so its versions never restart.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation<H> {
    #[serde(flatten)]
    pub head: H,
    pub active: bool,
    /// When `active` last changed.
    pub since: Timestamp,
}

impl<H> Relation<H> {
    /// The relation switched on; `head` is used only if there has never been one.
    pub fn switched_on(current: Option<Self>, head: H, now: Timestamp) -> Self {
        match current {
            Some(relation) => relation.switched(true, now),
            None => Self { head, active: true, since: now },
        }
    }

    pub fn switched(self, active: bool, now: Timestamp) -> Self {
        if self.active == active { self } else { Self { active, since: now, ..self } }
    }
}

pub type Like = Relation<LikeHead>;
pub type Follow = Relation<FollowHead>;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LikeHead {
    pub user: UserId,
    pub target: Target,
    /// Who wrote the target.
    pub recipient: UserId,
    pub created_at: Timestamp,
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FollowHead {
    pub follower: UserId,
    pub followed: UserId,
    pub created_at: Timestamp,
    pub origin: Origin,
}

impl FollowHead {
    pub fn check(&self) -> Result<(), Invalid> {
        if self.follower == self.followed {
            return Err(Invalid::new("cannot_follow_self", "user: you cannot follow yourself"));
        }
        Ok(())
    }
}
