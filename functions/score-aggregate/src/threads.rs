//! Keeps the hot lists of threads up to date with likes and replies.

use std::collections::BTreeMap;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use teahouse_domain::{
    PostId, TraceId,
    comments::{CommentList, CommentWeights, Engagement, RankedComments},
    operations::{Controls, Degrade},
};
use teahouse_store::{
    Position, Read,
    comments::{EngagedComment, HotComments, ListState, ThreadRanking},
    operations::Signal,
};
use tokio::sync::OnceCell;

use crate::{
    ScoreAggregate,
    message::{RankingJob, Task},
};

const THREADS_PER_JOB: usize = 1_000;
const LATE_AFTER: SignedDuration = SignedDuration::from_mins(15);
const LISTS_AT_ONCE: usize = 16;

type ByList = BTreeMap<CommentList, Vec<Engagement>>;

/// Each comment counts in its thread's list and in its circle's.
fn by_list(post: PostId, comments: Vec<EngagedComment>) -> ByList {
    let mut lists = ByList::new();
    for EngagedComment { circle, engagement, .. } in comments {
        let circle = circle.map(|circle| CommentList::Circle(post, circle));
        for list in circle.into_iter().chain([CommentList::Thread(post)]) {
            lists.entry(list).or_default().push(engagement);
        }
    }
    lists
}

impl ScoreAggregate {
    /// Reads the controls, or `None` if ranking is paused. Threads stay due meanwhile.
    async fn ranking_controls(&self, read: Read) -> Result<Option<Controls>> {
        let controls: Controls = self.store.get(&(), read).await?.unwrap_or_default();
        Ok(Some(controls).filter(|controls| controls.degrade < Degrade::NO_RANKING))
    }

    pub(crate) async fn queue_due_threads(
        &self,
        after: Option<Position>,
        trace_id: &TraceId,
    ) -> Result<()> {
        let Some(controls) = self.ranking_controls(Read::Eventual).await? else { return Ok(()) };
        let due =
            self.store.due_threads(controls.weights_version(), after, THREADS_PER_JOB).await?;
        let tasks = due
            .values()
            .into_iter()
            .map(Task::Thread)
            .chain(due.resume_after.map(Task::ThreadsAfter));
        let steps: Vec<_> =
            tasks.map(|task| RankingJob { trace_id: trace_id.clone(), task }).collect();
        // They are one tenant of the queue, so that no number of them holds up a feed.
        self.queue.send_fairly(&steps, |_| Some("threads")).await
    }

    pub(crate) async fn rank_thread(&self, post: PostId) -> Result<()> {
        // Until the upgrade ends, the log lacks what was counted before it.
        if !self.store.is_upgraded().await? {
            return Ok(());
        }
        // The claim comes first, so that a later version always has later weights.
        let began = self.clock.now();
        let claim = self.store.claim_thread(post).await?;
        let Some(controls) = self.ranking_controls(Read::Strong).await? else { return Ok(()) };
        let has_same_weights = claim.weights_version == Some(controls.weights_version());
        let since = claim.unranked_since(began).filter(|_| has_same_weights);
        let changes = by_list(post, self.store.engaged_comments(post, since).await?);
        let ranking = Ranking {
            job: self,
            post,
            claim: &claim,
            weights: controls.weights(),
            is_incremental: since.is_some(),
            everything: OnceCell::new(),
        };
        let mut updates = Vec::new();
        for (list, changes) in &changes {
            updates.push(ranking.update(list, changes));
        }
        stream::iter(updates).buffer_unordered(LISTS_AT_ONCE).try_collect::<()>().await?;
        if !changes.is_empty() {
            self.store.note_threads_changed(&[post]).await?;
        }
        self.store.close_thread_ranking(post, &claim, controls.weights_version(), began).await?;
        if let Some(since) = claim.changed_since {
            let lag = self.clock.now().duration_since(since);
            self.metrics.put_detailed("HotCommentsLag", lag.as_secs_f64(), "Seconds");
            if lag > LATE_AFTER {
                self.store.signal(Signal::ThreadRankedLate).await?;
            }
        }
        Ok(())
    }
}

struct Ranking<'a> {
    job: &'a ScoreAggregate,
    post: PostId,
    claim: &'a ThreadRanking,
    weights: CommentWeights,
    /// Whether the changes are only the latest ones, rather than all engaged comments.
    is_incremental: bool,
    /// This is read only if a list has used up its reserve.
    everything: OnceCell<ByList>,
}

impl Ranking<'_> {
    async fn update(&self, list: &CommentList, changes: &[Engagement]) -> Result<()> {
        let store = &self.job.store;
        let pointer = store.get::<ListState>(list, Read::Strong).await?.and_then(|state| state.hot);
        let last = match pointer {
            Some(pointer) => store.hot_comments(list, pointer.version).await?,
            None => None,
        };
        let (version, last) = last.map(|last| (last.version, last.ranked)).unwrap_or_default();
        let ranked = if !self.is_incremental {
            RankedComments::of(changes, &self.weights)
        } else if let Some(merged) = last.after(changes, &self.weights) {
            merged
        } else {
            let all = async || {
                let engaged = store.engaged_comments(self.post, None).await;
                engaged.map(|engaged| by_list(self.post, engaged))
            };
            let all = self.everything.get_or_try_init(all).await?.get(list);
            RankedComments::of(all.map_or(&[], Vec::as_slice), &self.weights)
        };
        store.copy_hot_vectors(self.post, list, &ranked).await?;
        // A ranking that died may have stored a snapshot without pointing to it. One with older
        // weights may still be running, and only a stored later version stops it.
        let is_published = pointer.map_or(0, |pointer| pointer.version) == version;
        if ranked != last || !is_published || !self.is_incremental {
            let snapshot = HotComments { version: self.claim.claimed, ranked };
            store.publish_hot_comments(list, &snapshot).await?;
        }
        Ok(())
    }
}
