//! Tracks which threads need ranking, and which of their comments have changed.
//!
//! The transaction that counts a like or a reply also moves the comment to the current minute of
//! its thread's engaged list, and marks the thread as due. So nothing is lost while ranking is
//! paused.

use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use teahouse_domain::{
    CircleId, CommentId, PostId,
    comments::{CommentList, Engagement, TopComment},
    shifted,
};

use super::{BusyLists, shards};
use crate::{
    APPLIED_ACTIVE, CommentCounts, Commit, Edit, Item, LIKES, Listing, Order, Position, REPLIES,
    Record, Result, Slice, Store, StoreError, item,
    keys::{self, ENGAGED_PK, ENGAGED_SK, Key, LIST_PK, LIST_SK, Numbered},
    number, number_at, record, string, timed_id,
};

pub(crate) const CHANGES: &str = "changes";
const CHANGED_SINCE: &str = "changed_since";
/// A change this old has been indexed, and no ranking that missed it is still running.
const SETTLED_AFTER: SignedDuration = SignedDuration::from_mins(3);

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ThreadRanking {
    /// The highest version that a ranking has claimed.
    pub claimed: u64,
    /// The version of the weights that the lists were last ranked with.
    pub weights_version: Option<u64>,
    /// Changes from about this time on may be missing from the lists.
    pub changed_since: Option<Timestamp>,
    changed_at: Option<Timestamp>,
    changes: Option<u64>,
    spread: bool,
}

record!(ThreadRanking, "thread_ranking", |post: PostId| keys::thread_ranking(*post));

/// Threads are listed by the first version of weights under which they are due.
fn due_under(weights_version: u64, post: PostId) -> Position {
    Position(format!("{}#{post}", Numbered(weights_version)))
}

/// Positions are by the minute, so that a popular comment seldom moves in the index.
fn minute_of(time: Timestamp) -> Numbered {
    Numbered(time.as_second().max(0).unsigned_abs() / 60)
}

pub(crate) fn mark_for_ranking(
    comment: &TopComment,
    busy: &BusyLists,
    now: Timestamp,
) -> [(Key, Edit); 2] {
    let TopComment { id, post_id, circle, created_at } = comment;
    let circle = circle.as_ref().map_or("", CircleId::as_str);
    let position = format!("{}#{circle}#{}", minute_of(now), Position::timed(*created_at, id));
    let engaged = Edit::of(CommentCounts::TYPE)
        .set(ENGAGED_PK, string(busy.partition(&CommentList::Engaged(*post_id), *id).pk))
        .set(ENGAGED_SK, string(position));
    let due = Edit::of(ThreadRanking::TYPE)
        .add(CHANGES, 1)
        .set("changed_at", string(now))
        .set_if_absent(CHANGED_SINCE, string(now))
        .set(LIST_PK, string(keys::thread_rankings().pk))
        .set(LIST_SK, string(due_under(0, *post_id)));
    [(CommentCounts::key(id), engaged), (ThreadRanking::key(post_id), due)]
}

#[derive(Debug, Clone)]
pub struct EngagedComments {
    pub circle: Option<CircleId>,
    pub engagement: Engagement,
    minute: u64,
}

impl EngagedComments {
    fn decode(position: &Position, row: &Item) -> Option<Self> {
        let (minute, rest) = position.0.split_once('#')?;
        let (circle, creation) = rest.split_once('#')?;
        let creation = Position(creation.to_owned());
        // A like can be counted before the comment itself is.
        let is_removed = row.get(APPLIED_ACTIVE).is_some_and(|it| it.as_bool() == Ok(&false));
        let count = |name: &str| number_at(row, name).filter(|_| !is_removed).unwrap_or(0);
        let engagement = Engagement {
            id: creation.timed_id::<CommentId>()?.0,
            created_micros: creation.time()?.as_microsecond(),
            likes: count(LIKES),
            replies: count(REPLIES),
        };
        Some(Self { circle: circle.parse().ok(), engagement, minute: minute.parse().ok()? })
    }
}

impl ThreadRanking {
    /// The time from which changes must be read. `None` means all, as after a clock is put back.
    pub fn unranked_since(&self, now: Timestamp) -> Option<Timestamp> {
        let since = shifted(self.changed_since.unwrap_or(now), -SETTLED_AFTER);
        let latest = self.changed_at.filter(|_| self.changed_since.is_some()).unwrap_or(now);
        (since <= latest.min(now)).then_some(since)
    }
}

impl Store {
    /// Threads that have changed, or were ranked under weights before `weights_version`.
    pub async fn due_threads(
        &self,
        weights_version: u64,
        after: Option<Position>,
        limit: usize,
    ) -> Result<Slice<PostId>> {
        let listing = Listing::new(keys::thread_rankings(), Order::Descending, timed_id);
        let start = after.unwrap_or_else(|| Position(Numbered(weights_version + 1).to_string()));
        self.list(&listing, Some(&start), limit).await
    }

    /// Claims the next version, and returns the thread's state with that version in `claimed`.
    pub async fn claim_thread(&self, post: PostId) -> Result<ThreadRanking> {
        // If a retry adds twice, a version number is skipped, which is harmless.
        let claim = Edit::of(ThreadRanking::TYPE).add("claimed", 1);
        let row = self.apply_and_read(&ThreadRanking::key(&post), claim).await?;
        item::decode(ThreadRanking::TYPE, row)
    }

    /// The comments whose engagement has changed after `since`, in the order of their changes.
    pub async fn engaged_comments(
        &self,
        post: PostId,
        claim: &ThreadRanking,
        since: Option<Timestamp>,
    ) -> Result<Vec<EngagedComments>> {
        let decode = |position: &Position, row: Item| {
            EngagedComments::decode(position, &row)
                .map(Some)
                .ok_or(StoreError::Malformed("list entry"))
        };
        let start = since.map(|time| Position(minute_of(time).to_string()));
        let mut reads = vec![];
        for shard in shards(&CommentList::Engaged(post), claim.spread) {
            let listing = Listing::new(shard, Order::Ascending, decode);
            let start = start.clone();
            reads.push(async move { self.list_after(&listing, start, usize::MAX).await });
        }
        let mut engaged: Vec<EngagedComments> =
            try_join_all(reads).await?.into_iter().flatten().collect();
        engaged.sort_by_key(|comment| comment.minute);
        Ok(engaged)
    }

    /// Records a ranking that began at `began`. The thread stays due until its changes settle.
    pub async fn close_thread_ranking(
        &self,
        post: PostId,
        claim: &ThreadRanking,
        weights_version: u64,
        began: Timestamp,
    ) -> Result<()> {
        let key = ThreadRanking::key(&post);
        let ranked = Edit::of(ThreadRanking::TYPE).set("weights_version", number(weights_version));
        if claim.changed_at.is_none_or(|at| began.duration_since(at).abs() >= SETTLED_AFTER) {
            let settled = (ranked.clone().if_still(CHANGES, claim.changes.map(number)))
                .remove(CHANGED_SINCE)
                .set(LIST_SK, string(due_under(weights_version + 1, post)));
            if self.apply(&key, settled).await? == Commit::Done {
                return Ok(());
            }
        }
        self.apply(&key, ranked.set(CHANGED_SINCE, string(began))).await.map(drop)
    }
}
