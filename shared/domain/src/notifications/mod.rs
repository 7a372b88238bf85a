//! Notifications of replies, mentions, likes and follows.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::{Day, Invalid, Target, UserId, days, shifted};

const MAX_MENTIONS: usize = 10;
/// How many of its latest actors a group remembers.
pub const NAMED_ACTORS: usize = 4;

/// Removes repeated mentions, keeps their order, and checks their number.
pub fn check_mentions(users: Option<Vec<UserId>>) -> Result<Vec<UserId>, Invalid> {
    let mut distinct = Vec::new();
    for user in users.into_iter().flatten() {
        if !distinct.contains(&user) {
            distinct.push(user);
        }
        if distinct.len() > MAX_MENTIONS {
            let detail = format!("mentions: the limit is {MAX_MENTIONS} users");
            return Err(Invalid::new("too_many_mentions", detail));
        }
    }
    Ok(distinct)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum NotificationKind {
    Reply,
    Mention,
    Like,
    Follow,
}

impl NotificationKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct NotificationId {
    pub recipient: UserId,
    pub kind: NotificationKind,
    /// The reply or the mention itself or, in a group, what the actors have in common.
    pub item: Option<Target>,
    /// The day of a grouped notification. Each group covers one day.
    pub group: Option<Day>,
}

/// What one like, follow, reply or mention changes in a notification.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NotificationChange {
    pub notification: NotificationId,
    pub actor: UserId,
    pub at: Timestamp,
    pub delta: i64,
    /// Whether it makes the group unread. A like or a follow that is given again does not.
    pub is_news: bool,
}

/// A notification as it is stored.
#[derive(Debug, Clone, Deserialize)]
pub struct Activity {
    pub kind: NotificationKind,
    pub item: Option<Target>,
    pub grouped: bool,
    pub count: i64,
    pub updated_at: Timestamp,
    /// The most recent actors, newest first.
    #[serde(skip)]
    pub actors: Vec<UserId>,
}

/// How far a user has read their notifications.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReadMark {
    pub through: Timestamp,
    /// A day's report is dated midnight and settled later, so its balance's revision counts too.
    pub points_revision: u64,
}

impl ReadMark {
    /// Notifications created before this time are all read, as a group grows only during its day.
    pub fn floor(&self) -> Timestamp {
        shifted(self.through, days(-2))
    }
}
