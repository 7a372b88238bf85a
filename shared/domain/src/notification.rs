//! What users hear of one another: replies, mentions, likes and follows.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Invalid,
    comment::CommentHead,
    content::Origin,
    ids::{Target, UserId},
    tally::{Claim, Marker, Step, Subject},
    thread::{CommentList, HOT_BATCH_ENTRIES},
    time::{Day, days, shifted},
};

const MAX_MENTIONS: usize = 10;
/// How many of its latest actors a group remembers.
pub const NAMED_ACTORS: usize = 4;

/// Without repeats, in the order given.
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Reply,
    Mention,
    Like,
    Follow,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Reply => "reply",
            Self::Mention => "mention",
            Self::Like => "like",
            Self::Follow => "follow",
        }
    }
}

/// Names one notification.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Topic {
    pub recipient: UserId,
    pub kind: Kind,
    /// The reply or the mention itself or, in a group, what the actors have in common.
    pub item: Option<Target>,
    /// A group holds the facts of one day.
    pub group: Option<Day>,
}

/// One fact's part in a notification.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Nudge {
    pub topic: Topic,
    pub actor: UserId,
    pub at: Timestamp,
    pub delta: i64,
    /// A like or a follow that is given again does not make its group unread again.
    pub is_news: bool,
}

impl Claim {
    /// Imported history is no news, and nobody is told of their own doing.
    pub(crate) fn nudges(&self, before: Option<Marker>, day: Day, delta: i64) -> Vec<Nudge> {
        let nudge = |actor: &UserId, recipient: &UserId, kind, item, group| Nudge {
            topic: Topic { recipient: recipient.clone(), kind, item, group },
            actor: actor.clone(),
            at: self.at,
            delta,
            is_news: before.is_none(),
        };
        let mut nudges = Vec::new();
        match &self.subject {
            subject if delta == 0 || subject.birth().1 != Origin::Live => {}
            Subject::Like(it) => {
                nudges.push(nudge(&it.user, &it.recipient, Kind::Like, Some(it.target), Some(day)));
            }
            Subject::Follow(it) => {
                nudges.push(nudge(&it.follower, &it.followed, Kind::Follow, None, Some(day)));
            }
            Subject::Post(it) if delta > 0 => {
                let mention =
                    |user| nudge(&it.author, user, Kind::Mention, Some(Target::Post(it.id)), None);
                nudges.extend(it.mentions.iter().map(mention));
            }
            Subject::Comment(it) if delta > 0 => {
                let tell =
                    |user, kind| nudge(&it.author, user, kind, Some(Target::Comment(it.id)), None);
                let others = it.mentions.iter().filter(|user| **user != it.recipient);
                nudges.push(tell(&it.recipient, Kind::Reply));
                nudges.extend(others.map(|user| tell(user, Kind::Mention)));
            }
            // Reads hide the notification of what has been removed.
            Subject::Post(_) | Subject::Comment(_) | Subject::Grant(_) => {}
        }
        nudges.retain(|it| it.actor != it.topic.recipient && !it.topic.recipient.is_nobody());
        nudges
    }
}

fn crowd_of(nudge: &Nudge, comment: &CommentHead, day: Day) -> Topic {
    let item = match nudge.topic.kind {
        Kind::Reply => comment.target(),
        _ => Target::Post(comment.post_id),
    };
    Topic { item: Some(item), group: Some(day), ..nudge.topic.clone() }
}

/// Takes out of `steps` the notifications that stand alone. Replies and mentions that come to one
/// user in a rush stay behind as groups, or that user's partition would be a hot key.
pub fn take_singles(steps: &mut [Step], is_in_rush: impl Fn(&CommentList) -> bool) -> Vec<Nudge> {
    let mut crowds = HashMap::<Topic, Vec<&mut Nudge>>::new();
    for Step { subject, nudges, after, .. } in steps.iter_mut() {
        if let Subject::Comment(comment) = subject
            && is_in_rush(&comment.home())
        {
            for nudge in nudges {
                crowds.entry(crowd_of(nudge, comment, after.changed_on)).or_default().push(nudge);
            }
        }
    }
    for (topic, crowd) in crowds {
        if i64::try_from(crowd.len()).is_ok_and(|size| size >= HOT_BATCH_ENTRIES) {
            crowd.into_iter().for_each(|nudge| nudge.topic = topic.clone());
        }
    }
    let singles =
        steps.iter_mut().flat_map(|step| step.nudges.extract_if(.., |it| it.topic.group.is_none()));
    singles.collect()
}

/// A notification as it is stored.
#[derive(Debug, Clone, Deserialize)]
pub struct Activity {
    pub kind: Kind,
    pub item: Option<Target>,
    pub grouped: bool,
    pub count: i64,
    pub updated_at: Timestamp,
    /// The latest first.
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
    /// Nothing that was made earlier is unread: a group grows only during its day.
    pub fn floor(&self) -> Timestamp {
        shifted(self.through, days(-2))
    }
}
