//! Erasing an account: it is hidden by one write, and then removed part by part.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    account::Account,
    ids::{TraceId, UserId},
    post::Post,
};

/// In the order in which they are removed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ErasureStage)]
pub enum Part {
    Posts,
    Comments,
    Copies,
    Reports,
    Likes,
    Ties,
    Followers,
    Visits,
    Readings,
    ReadingMarkers,
    Interests,
    Inbox,
    Outbox,
    Notifications,
    Shares,
    Points,
    Leaderboards,
}

impl Part {
    pub fn next(self) -> Option<Self> {
        Some(match self {
            Self::Posts => Self::Comments,
            Self::Comments => Self::Copies,
            Self::Copies => Self::Reports,
            Self::Reports => Self::Likes,
            Self::Likes => Self::Ties,
            Self::Ties => Self::Followers,
            Self::Followers => Self::Visits,
            Self::Visits => Self::Readings,
            Self::Readings => Self::ReadingMarkers,
            Self::ReadingMarkers => Self::Interests,
            Self::Interests => Self::Inbox,
            Self::Inbox => Self::Outbox,
            Self::Outbox => Self::Notifications,
            Self::Notifications => Self::Shares,
            Self::Shares => Self::Points,
            Self::Points => Self::Leaderboards,
            Self::Leaderboards => return None,
        })
    }
}

/// The job and its checkpoint.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Erasure {
    /// Of the latest request. Asking again sets a stalled job going.
    pub requested_at: Timestamp,
    pub part: Part,
    pub after: Option<String>,
    /// Tells the writer of this checkpoint from another worker that did the same pages.
    pub writer: Option<TraceId>,
}

impl Erasure {
    pub fn restart(&mut self) {
        self.part = Part::Posts;
        self.after = None;
    }
}

impl Account {
    /// Only a ban is kept.
    pub fn begin_erasure(&mut self, requested_at: Timestamp) {
        let start = Erasure { requested_at, part: Part::Posts, after: None, writer: None };
        let erasure = Some(Erasure { requested_at, ..self.erasure.take().unwrap_or(start) });
        *self = Self { erasure, ..self.emptied() };
    }

    /// `points_revision` keeps a slow settlement from putting the old level back.
    pub fn end_erasure(&mut self, now: Timestamp, points_revision: u64) {
        *self =
            Self { erased_at: Some(now), level_revision: Some(points_revision), ..self.emptied() };
    }

    fn emptied(&self) -> Self {
        let mut name = self.name.clone();
        name.delete();
        Self {
            name,
            ban: self.ban.clone(),
            erased_at: self.erased_at,
            ..Self::blank(self.id.clone())
        }
    }

    pub fn is_being_erased(&self) -> bool {
        self.erasure.is_some()
    }

    /// Erased, and not back since.
    pub fn is_gone(&self) -> bool {
        self.is_being_erased() || (self.erased_at.is_some() && self.seen_at.is_none())
    }
}

impl Post {
    /// An article stays, with no author.
    pub fn erase(&mut self) {
        if self.is_article() {
            self.head.author = UserId::nobody();
        } else {
            self.external_id = None;
            self.delete();
        }
    }
}

/// Up to when some users' pasts have been erased.
#[derive(Debug, Clone, Default)]
pub struct Erased(HashMap<UserId, Timestamp>);

impl Erased {
    pub fn among(accounts: impl IntoIterator<Item = Account>) -> Self {
        let through =
            |it: &Account| it.is_being_erased().then_some(Timestamp::MAX).or(it.erased_at);
        Self(accounts.into_iter().filter_map(|it| through(&it).map(|time| (it.id, time))).collect())
    }

    /// Whether what `user` did or got at `time` belongs to an account that is no more.
    pub fn covers(&self, user: &UserId, time: Timestamp) -> bool {
        self.0.get(user).is_some_and(|through| time <= *through)
    }
}
