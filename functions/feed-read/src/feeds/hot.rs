//! A page of a hot list: its pinned posts, then its snapshot.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Problem, Result,
    paging::{PageQuery, Pager},
    receipt::Receipt,
};
use teahouse_domain::{
    PostId,
    ranking::{Arm, MAX_PINS},
};
use teahouse_store::{
    Entry, Slice,
    ranking::{Snapshot, SnapshotId, TOP_POSTS},
};

use super::{Feed, Request};

/// How long a reader may pause on a list that has been replaced.
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

/// The cursor holds its snapshot and its pins. So if the list is ranked again or the pins change
/// between two pages, no post is repeated or skipped.
#[derive(Clone, Serialize, Deserialize)]
struct HotCursor {
    version: u64,
    arm: Option<Arm>,
    pinned: Vec<PostId>,
    passed: usize,
    read_at: Timestamp,
}

impl Request {
    pub(super) async fn hot(&self, query: &PageQuery) -> Result<Feed> {
        let mut pager =
            Pager::<_, HotCursor>::new(&self.api, format!("hot/{}", self.scope), query)?;
        let mut cursor = pager.after().cloned();
        let mut ranked_at = None;
        let mut suggested = vec![];
        while let Some(wanted) = pager.wanted() {
            let passed = pager.after().map_or(0, |place| place.passed);
            // Pinned posts are also in the snapshot, and one more entry shows that the list goes on.
            let is_top = passed + wanted + MAX_PINS < TOP_POSTS;
            let (start, snapshot) = match &cursor {
                Some(place) => self.resume(place, is_top).await?,
                None => self.begin(is_top).await?,
            };
            let ranked = snapshot.iter().flat_map(|snapshot| snapshot.posts());
            let ranked = ranked.filter(|post| !start.pinned.contains(&post.id));
            let list = Vec::from_iter(
                (start.pinned.iter().map(|id| ((*id, None), None)))
                    .chain(ranked.map(|post| ((post.id, Some(post.created_at)), Some(post.score)))),
            );
            let place = |passed: usize| HotCursor { passed, ..start.clone() };
            let entries = list.iter().zip(1..).skip(passed).take(wanted);
            let slice = Slice {
                entries: entries
                    .map(|(&value, nth)| Entry { position: place(nth), value })
                    .collect(),
                resume_after: (passed + wanted < list.len()).then(|| place(passed + wanted)),
            };
            let entries = Vec::from_iter(slice.entries.iter().map(|entry| entry.value.0));
            let mut posts;
            (posts, suggested) = self.load(&entries, slice.resume_after.is_none()).await?;
            pager.take(slice, |((id, _), score)| Some(posts.remove(&id)?.in_hot_list(score)))?;
            ranked_at = snapshot.map(|snapshot| snapshot.ranked_at);
            cursor = Some(start);
        }
        let arm = cursor.and_then(|it| it.arm);
        let variant = arm.as_ref().map(|arm| arm.variant.clone());
        let receipt = Receipt { scope: self.scope.clone(), day: self.api.today(), arm };
        Ok(Feed {
            ranked_at,
            variant,
            receipt: self.viewer.user().map(|user| receipt.seal(&self.api, user)).transpose()?,
            ..Feed::new(pager.finish()?, suggested)
        })
    }

    fn snapshot_id(&self, arm: Option<Arm>, version: u64, is_top: bool) -> SnapshotId {
        SnapshotId { scope: self.scope.clone(), arm, version, is_top }
    }

    async fn begin(&self, is_top: bool) -> Result<(HotCursor, Option<Arc<Snapshot>>)> {
        let list_start = self.list_start().await?;
        let version = list_start.head.as_ref().map_or(0, |head| head.published_version);
        let mut arm = list_start.head.as_ref().and_then(|head| {
            let running_experiment =
                head.running_experiment().filter(|it| it.ends_at > self.now)?;
            running_experiment.arm_of(self.scope.section()?, self.viewer.user()?)
        });
        let mut snapshot = self.snapshot(&self.snapshot_id(arm.clone(), version, is_top)).await?;
        // The experiment has just ended, and its lists are gone.
        if snapshot.is_none() && arm.take().is_some() {
            snapshot = self.snapshot(&self.snapshot_id(None, version, is_top)).await?;
        }
        let version = snapshot.as_ref().map_or(0, |snapshot| snapshot.version);
        let pinned = list_start.pinned;
        Ok((HotCursor { version, arm, pinned, passed: 0, read_at: self.now }, snapshot))
    }

    async fn resume(
        &self,
        place: &HotCursor,
        is_top: bool,
    ) -> Result<(HotCursor, Option<Arc<Snapshot>>)> {
        let snapshot =
            self.snapshot(&self.snapshot_id(place.arm.clone(), place.version, is_top)).await?;
        let is_kept = snapshot.as_ref().map_or(0, |snapshot| snapshot.version) == place.version;
        let is_fresh = self.now.duration_since(place.read_at) <= LONGEST_PAUSE
            || self
                .head(&self.scope)
                .await?
                .is_some_and(|it| it.published_version == place.version);
        if is_kept && is_fresh {
            return Ok((HotCursor { read_at: self.now, ..place.clone() }, snapshot));
        }
        Err(Problem::cursor_expired())
    }
}
