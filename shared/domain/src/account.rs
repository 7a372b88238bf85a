//! Users' profiles and visits.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Invalid, content::Content, erasure::Erasure, ids::UserId, moderation::Ban, text, time::Day,
    timeline::Place,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Account {
    pub id: UserId,
    #[serde(default, skip_serializing_if = "Content::is_unused")]
    pub name: Content<String>,
    /// It may have run out.
    pub ban: Option<Ban>,
    pub avatar_url: Option<String>,
    /// Settlement copies it here, so that showing an author takes one read.
    pub level: usize,
    /// The revision of the balance that `level` is from.
    pub level_revision: Option<u64>,
    /// The day of the last recorded visit.
    pub seen_on: Option<Day>,
    /// The first request of that day.
    pub seen_at: Option<Timestamp>,
    /// Whether that day's first request came from staff or from the host's back end, or a later one
    /// from a moderator. Roles are otherwise only in tokens, which settlement does not see.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_staff: bool,
    /// The return from absence for which the inbox has not yet been rebuilt.
    pub rebuilding_since: Option<Timestamp>,
    /// Older posts may be missing from the inbox, because a backfill or a rebuild met its cap.
    pub complete_since: Option<Place>,
    /// While one is under way.
    pub erasure: Option<Erasure>,
    /// When the last one ended.
    pub erased_at: Option<Timestamp>,
}

impl Account {
    pub fn blank(id: UserId) -> Self {
        Self {
            id,
            name: Content::default(),
            ban: None,
            avatar_url: None,
            level: 1,
            level_revision: None,
            seen_on: None,
            seen_at: None,
            is_staff: false,
            rebuilding_since: None,
            complete_since: None,
            erasure: None,
            erased_at: None,
        }
    }

    pub fn ban_at(&self, now: Timestamp) -> Option<&Ban> {
        self.ban.as_ref().filter(|ban| ban.until.is_none_or(|until| now < until))
    }

    /// Whether a ban or an erasure keeps what this user wrote from `viewer`.
    pub fn is_hidden_from(&self, viewer: Option<&UserId>, now: Timestamp) -> bool {
        let is_banned = self.ban_at(now).is_some_and(|ban| ban.hide_content);
        self.is_being_erased() || (is_banned && viewer != Some(&self.id))
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if let Some(name) = self.name.latest_body() {
            text::NAME.require("name", name)?;
        }
        self.avatar_url.iter().try_for_each(|url| text::check_web_url("avatar_url", url))
    }
}

/// A user made a signed-in request on this day.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visit {
    pub user: UserId,
    pub day: Day,
}

/// A user's account now shows them as active.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub user: UserId,
    pub seen_at: Timestamp,
    pub last_seen_at: Option<Timestamp>,
}
