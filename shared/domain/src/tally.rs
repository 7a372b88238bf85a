//! Exact counting: what an event asks for, minus what its fact's marker says was applied.

use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};

use crate::{
    comment::CommentHead,
    content::Origin,
    erasure::Erased,
    event::{Change, Event},
    ids::{CircleId, CommentId, GrantId, PostId, Target, UserId},
    like::LikeHead,
    notification::Nudge,
    points::{Booking, GrantHead, PoolId},
    post::PostHead,
    thread::{CommentList, TopComment},
    tie::FollowHead,
    time::Day,
};

/// A fact that counts towards something while it is active.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Subject {
    Post(PostHead),
    Comment(CommentHead),
    Like(LikeHead),
    Follow(FollowHead),
    Grant(GrantHead),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum SubjectId {
    Post(PostId),
    Comment(CommentId),
    Like(UserId, Target),
    Follow(UserId, UserId),
    Grant(GrantId),
}

impl From<Target> for SubjectId {
    fn from(target: Target) -> Self {
        match target {
            Target::Post(id) => Self::Post(id),
            Target::Comment(id) => Self::Comment(id),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Counter {
    Likes(Target),
    Comments(PostId),
    CircleComments(PostId, CircleId),
    Shares(PostId),
    Replies(CommentId),
    /// Direct replies that stand as tombstones.
    Tombstones(CommentId),
    Followers(UserId),
    Following(UserId),
}

impl Subject {
    pub fn id(&self) -> SubjectId {
        match self {
            Self::Post(post) => SubjectId::Post(post.id),
            Self::Comment(comment) => SubjectId::Comment(comment.id),
            Self::Like(like) => SubjectId::Like(like.user.clone(), like.target),
            Self::Follow(it) => SubjectId::Follow(it.follower.clone(), it.followed.clone()),
            Self::Grant(grant) => SubjectId::Grant(grant.id),
        }
    }

    /// Everyone whom it may bring points or a notification.
    pub fn concerns(&self) -> Vec<&UserId> {
        match self {
            Self::Post(post) => post.mentions.iter().chain([&post.author]).collect(),
            Self::Comment(it) => it.mentions.iter().chain([&it.author, &it.recipient]).collect(),
            Self::Like(like) => vec![&like.recipient],
            Self::Follow(follow) => vec![&follow.followed],
            Self::Grant(grant) => vec![&grant.user],
        }
    }

    pub fn birth(&self) -> (Timestamp, Origin) {
        match self {
            Self::Post(post) => (post.created_at, post.origin),
            Self::Comment(comment) => (comment.created_at, comment.origin),
            Self::Like(like) => (like.created_at, like.origin),
            Self::Follow(follow) => (follow.created_at, follow.origin),
            Self::Grant(grant) => (grant.occurred_at, Origin::Live),
        }
    }

    pub fn counters(&self) -> Vec<Counter> {
        match self {
            Self::Post(post) => post.shares.iter().map(|it| Counter::Shares(it.id)).collect(),
            Self::Comment(it) => [Counter::Comments(it.post_id)]
                .into_iter()
                .chain(it.circle.clone().map(|circle| Counter::CircleComments(it.post_id, circle)))
                .chain(it.parent_id.map(Counter::Replies))
                .collect(),
            Self::Like(like) => vec![Counter::Likes(like.target)],
            Self::Follow(follow) => vec![
                Counter::Followers(follow.followed.clone()),
                Counter::Following(follow.follower.clone()),
            ],
            Self::Grant(_) => vec![],
        }
    }
}

/// The last version of a fact that was counted. It is kept for good.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Marker {
    pub version: u64,
    pub active: bool,
    /// The day to which the fact's awards belong, fixed even if the time zone changes.
    pub day: Day,
    /// When `active` last changed.
    pub changed_on: Day,
}

/// The state in which one version of a fact wants to be counted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    pub subject: Subject,
    pub version: u64,
    pub active: bool,
    pub at: Timestamp,
}

/// Changes that must be committed together, and only while the marker is still `before`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Step {
    pub subject: Subject,
    pub before: Option<Marker>,
    pub after: Marker,
    pub counts: Vec<(Counter, i64)>,
    pub bookings: Vec<Booking>,
    pub deposits: Vec<(PoolId, Booking)>,
    pub nudges: Vec<Nudge>,
}

impl Step {
    /// Drops the points and notifications that would go to an account which has since been erased.
    pub fn pass_over(&mut self, erased: &Erased) {
        let (born_at, _) = self.subject.birth();
        self.bookings.retain(|booking| !erased.covers(&booking.user, born_at));
        self.deposits.retain(|(_, booking)| !erased.covers(&booking.user, born_at));
        self.nudges.retain(|nudge| !erased.covers(&nudge.topic.recipient, born_at));
    }

    fn is_first_listing(&self) -> bool {
        self.before.is_none() && self.after.active
    }

    /// For a user's comment that this step lists for the first time.
    pub fn new_comment_written_at(&self) -> Option<Timestamp> {
        let Subject::Comment(comment) = &self.subject else { return None };
        (self.is_first_listing() && comment.origin == Origin::Live).then_some(comment.created_at)
    }

    /// The comment whose place in hot lists this step may change.
    pub fn stirs(&self) -> Option<TopComment> {
        match &self.subject {
            Subject::Like(like) => like.top_comment.clone(),
            Subject::Comment(comment) => {
                // A new comment scores nothing until it is liked or answered.
                comment
                    .top_parent()
                    .or_else(|| comment.as_top().filter(|_| !self.is_first_listing()))
            }
            Subject::Post(_) | Subject::Follow(_) | Subject::Grant(_) => None,
        }
    }

    /// The lists in which this step writes an entry.
    pub fn lists(&self) -> Vec<CommentList> {
        let mut lists = Vec::from_iter(self.stirs().map(|top| CommentList::Engaged(top.post_id)));
        if let (Subject::Comment(comment), true) = (&self.subject, self.after.active) {
            lists.extend([comment.home()].into_iter().chain(comment.circle_list()));
        }
        lists
    }
}

impl Claim {
    pub fn of(event: &Event) -> Option<Self> {
        let (subject, active) = match event.change.clone() {
            // An edit can move an article to another section's list.
            Change::PostPublished(post) | Change::PostEdited(post) => (Subject::Post(post), true),
            Change::PostRemoved(post) => (Subject::Post(post), false),
            Change::CommentPublished(comment) => (Subject::Comment(comment), true),
            Change::CommentRemoved(comment) => (Subject::Comment(comment), false),
            Change::LikeAdded(like) => (Subject::Like(like), true),
            Change::LikeRemoved(like) => (Subject::Like(like), false),
            Change::FollowAdded(follow) => (Subject::Follow(follow), true),
            Change::FollowRemoved(follow) => (Subject::Follow(follow), false),
            Change::PointsGranted(grant) => (Subject::Grant(grant), true),
            Change::PointsRevoked(grant) => (Subject::Grant(grant), false),
            _ => return None,
        };
        Some(Self { subject, version: event.version, active, at: event.at })
    }

    /// The change that makes this claim.
    pub fn change(self) -> Change {
        match (self.subject, self.active) {
            (Subject::Post(it), true) => Change::PostPublished(it),
            (Subject::Post(it), false) => Change::PostRemoved(it),
            (Subject::Comment(it), true) => Change::CommentPublished(it),
            (Subject::Comment(it), false) => Change::CommentRemoved(it),
            (Subject::Like(it), true) => Change::LikeAdded(it),
            (Subject::Like(it), false) => Change::LikeRemoved(it),
            (Subject::Follow(it), true) => Change::FollowAdded(it),
            (Subject::Follow(it), false) => Change::FollowRemoved(it),
            (Subject::Grant(it), true) => Change::PointsGranted(it),
            (Subject::Grant(it), false) => Change::PointsRevoked(it),
        }
    }

    /// `None` if this version, or a later one, has been counted.
    pub fn step(&self, before: Option<Marker>, zone: &TimeZone) -> Option<Step> {
        if before.is_some_and(|marker| marker.version >= self.version) {
            return None;
        }
        let (created_at, _) = self.subject.birth();
        let first_day = before.map_or_else(|| Day::of(created_at, zone), |marker| marker.day);
        // An import has been as it is since its first day.
        let change_day =
            if self.version == 1 { first_day } else { Day::of(self.at, zone).max(first_day) };
        let delta = i64::from(self.active) - i64::from(before.is_some_and(|marker| marker.active));
        let postings = match before {
            None if self.active => vec![(first_day, 1)],
            // A reversal overtook its award: book both, as if they had come in order.
            None if change_day > first_day => vec![(first_day, 1), (change_day, -1)],
            Some(_) if delta != 0 => vec![(change_day, delta)],
            _ => vec![],
        };
        let (mut bookings, mut deposits) = (Vec::new(), Vec::new());
        for award in self.subject.awards() {
            for &(booked_on, sign) in &postings {
                let booking = award.booking(first_day, booked_on, sign);
                deposits.extend(award.pool(first_day).map(|pool| (pool, booking.clone())));
                bookings.extend(award.is_booked_at_once().then_some(booking));
            }
        }
        let counters = self.subject.counters().into_iter().filter(|_| delta != 0);
        let (version, active) = (self.version, self.active);
        Some(Step {
            subject: self.subject.clone(),
            before,
            after: Marker { version, active, day: first_day, changed_on: change_day },
            counts: counters.map(|counter| (counter, delta)).collect(),
            bookings,
            deposits,
            nudges: self.nudges(before, first_day, delta),
        })
    }
}
