//! Compares derived rows with the facts, a page of a scan at a time.
//!
//! What one row can be judged by is a flaw or is not. A count depends on rows all over a table, so
//! each gives its part of a figure, and the caller sums them. Counts are held against markers, and
//! markers against facts: so a repair and an event that is still on its way cannot both count a fact.

mod counts;
mod lists;
mod points;
mod repair;

use std::fmt;

use futures::{StreamExt, TryStreamExt, stream};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::{PostId, UserId},
    moderation::ItemId,
    points::Action,
    semantic::Interests,
    tally::{Counter, SubjectId},
    time::Day,
};

pub use self::repair::Replay;
use crate::{Pair, Result, Row, Store};

const READS_AT_ONCE: usize = 16;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Figure {
    Count(Counter),
    Awards(UserId, Action, Day),
    /// A user's shares of one post.
    Shares(UserId, PostId),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Flaw {
    Unscreened(ItemId),
    /// Its marker, or its place in lists, is not as the fact is.
    Miscounted(SubjectId),
    Card(PostId),
    Outbox(PostId),
    FollowerEdge(Pair),
    /// The reader's inbox lacks the author's posts, or their pull list the author.
    Timeline(Pair),
    Statement(UserId, Day),
    Balance(UserId),
    /// The reader's row holds sketches, which no deletion or erasure would reach.
    Interests(UserId),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Check {
    Figure(Figure),
    Flaw(Flaw),
}

#[derive(Debug, Clone)]
pub struct Evidence {
    pub check: Check,
    pub wanted: i64,
    pub found: i64,
    pub version: Option<u64>,
}

impl Figure {
    fn wanted(self, wanted: i64) -> Evidence {
        Evidence { check: Check::Figure(self), wanted, found: 0, version: None }
    }

    fn found(self, found: i64, version: Option<u64>) -> Evidence {
        Evidence { check: Check::Figure(self), wanted: 0, found, version }
    }
}

impl From<Flaw> for Evidence {
    fn from(flaw: Flaw) -> Self {
        Self { check: Check::Flaw(flaw), wanted: 0, found: 0, version: None }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Figure(Figure::Count(counter)) => match counter {
                Counter::Likes(target) => write!(f, "counters: likes of {target}"),
                Counter::Comments(post) => write!(f, "counters: comments on {post}"),
                Counter::CircleComments(post, circle) => {
                    write!(f, "counters: comments on {post} in {circle}")
                }
                Counter::Shares(post) => write!(f, "counters: shares of {post}"),
                Counter::Replies(parent) => write!(f, "counters: replies to {parent}"),
                Counter::Tombstones(parent) => write!(f, "counters: tombstones under {parent}"),
                Counter::Followers(user) => write!(f, "counters: followers of {user}"),
                Counter::Following(user) => write!(f, "counters: follows by {user}"),
            },
            Self::Figure(Figure::Awards(user, action, day)) => {
                write!(f, "points: {action} of {user} on {day}")
            }
            Self::Figure(Figure::Shares(user, post)) => {
                write!(f, "points: shares of {post} by {user}")
            }
            Self::Flaw(flaw) => match flaw {
                Flaw::Unscreened(item) => write!(f, "screening: {item} still awaits it"),
                Flaw::Miscounted(SubjectId::Post(id)) => {
                    write!(f, "lists: {id} is not counted and listed as it stands")
                }
                Flaw::Miscounted(SubjectId::Comment(id)) => {
                    write!(f, "lists: {id} is not counted and listed as it stands")
                }
                Flaw::Miscounted(SubjectId::Like(user, target)) => {
                    write!(f, "counters: the like of {target} by {user} is miscounted")
                }
                Flaw::Miscounted(SubjectId::Follow(user, other)) => {
                    write!(f, "counters: the follow of {other} by {user} is miscounted")
                }
                Flaw::Miscounted(SubjectId::Grant(id)) => write!(f, "points: {id} is miscounted"),
                Flaw::Card(post) => write!(f, "lists: the card of {post} differs from the post"),
                Flaw::Outbox(post) => write!(f, "lists: its author's outbox is wrong about {post}"),
                Flaw::FollowerEdge((reader, author)) => {
                    write!(f, "lists: the followers of {author} are wrong about {reader}")
                }
                Flaw::Timeline((reader, author)) => {
                    write!(f, "inboxes: that of {reader} lacks {author}")
                }
                Flaw::Statement(user, day) => {
                    write!(f, "points: the ledger of {user} on {day} differs from its awards")
                }
                Flaw::Interests(user) => {
                    write!(f, "interests: those of {user} hold bits of others' texts")
                }
                Flaw::Balance(user) => {
                    write!(f, "points: the balance of {user} is not the sum of their days")
                }
            },
        }
    }
}

struct Examiner<'a> {
    store: &'a Store,
    now: Timestamp,
    today: Day,
}

/// The flaws of several judgements.
async fn side_by_side(
    judging: Vec<impl Future<Output = Result<Vec<Flaw>>>>,
) -> Result<Vec<Evidence>> {
    let flaws: Vec<Flaw> = stream::iter(judging).buffered(READS_AT_ONCE).try_concat().await?;
    Ok(flaws.into_iter().map(Evidence::from).collect())
}

impl Store {
    pub async fn examine(&self, rows: &[Row], now: Timestamp, today: Day) -> Result<Vec<Evidence>> {
        let examiner = Examiner { store: self, now, today };
        let parts: [_; 5] = tokio::try_join!(
            examiner.claims(rows),
            examiner.posts(rows),
            examiner.edges(rows),
            examiner.timelines(rows),
            examiner.balances(rows),
        )?
        .into();
        let mut evidence = [parts.concat(), examiner.visits(rows)?].concat();
        for row in rows {
            evidence.extend(examiner.stored_figures(row)?);
            evidence.extend(lists::unscreened(row)?.map(Evidence::from));
            if row.read::<Interests>()?.is_some_and(|mut it| !it.take_sketches().is_empty()) {
                evidence.extend(row.owner().map(|user| Flaw::Interests(user).into()));
            }
        }
        Ok(evidence)
    }
}
