//! Runs one page of a shard, and finishes the run after the last page of its last shard.

use std::time::Duration;

use anyhow::Result;
use backon::{ExponentialBuilder, Retryable};
use teahouse_domain::{
    TraceId,
    points::{Outcome, Run, RunKind, RunShard, RunState},
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::StoreError;

use crate::{DailyPoints, message::ShardJob};

const EARNERS_PER_PAGE: usize = 1_000;
/// The page is smaller because a user's days are settled in turn, and one user may have many.
const EARNERS_PER_PAGE_OF_MANY_DAYS: usize = 200;

/// Throttling is routine at the table's quota, and a failed message would wait for minutes.
fn patience() -> ExponentialBuilder {
    ExponentialBuilder::new()
        .with_jitter()
        .with_min_delay(Duration::from_millis(500))
        .with_max_times(4)
}

fn is_transient(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(StoreError::is_transient)
}

impl DailyPoints {
    pub(crate) async fn queue_shards(&self, run: &Run, trace_id: &TraceId) -> Result<()> {
        let job = |shard| ShardJob {
            trace_id: trace_id.clone(),
            run: run.id,
            attempt: run.attempt,
            shard,
        };
        self.queue.send(&Vec::from_iter((0..run.shards).map(job))).await
    }

    pub(crate) async fn walk(&self, job: &ShardJob) -> Result<()> {
        (|| self.walk_once(job)).retry(patience()).when(is_transient).await
    }

    async fn walk_once(&self, job: &ShardJob) -> Result<()> {
        let shard_id = (job.run, job.attempt, job.shard);
        let (run_slot, shard_slot) = tokio::try_join!(
            self.store.load::<Run>(&job.run),
            self.store.load::<RunShard>(&shard_id)
        )?;
        let is_current = |run: &Run| (run.state, run.attempt) == (RunState::Running, job.attempt);
        let Some(run) = run_slot.fact().cloned().filter(is_current) else { return Ok(()) };
        let blank = RunShard { index: job.shard, ..RunShard::default() };
        let before = shard_slot.fact().cloned().unwrap_or_else(|| blank.clone());
        let shard = if before.done {
            before.clone()
        } else {
            self.advance(&run, &before, &job.trace_id).await?
        };

        // A run with one shard ends with it, so the shard's last checkpoint need not be written.
        let shards = if shard.done && run.shards == 1 {
            vec![shard]
        } else {
            let saving = self
                .store
                .revise(shard_slot, &self.stamp(&job.trace_id), |stored| {
                    let stored = stored.unwrap_or_else(|| blank.clone());
                    Ok::<_, StoreError>(Some(if stored == before { shard.clone() } else { stored }))
                })
                .await?;
            match saving {
                // Another worker did this page too and will continue, so this duplicate stops here.
                Some(saved) if saved != shard => return Ok(()),
                _ if !shard.done => return self.queue.send(&[job]).await,
                _ => self.store.shards(&run).await?,
            }
        };
        if shards.iter().filter(|shard| shard.done).count() < run.shards.into() {
            return Ok(());
        }
        let outcome = Outcome::of(&shards);
        let stamp = self.stamp(&job.trace_id);
        let finishing = self.store.revise(run_slot, &stamp, |mut run| {
            run.iter_mut().for_each(|run| run.finish(job.attempt, &outcome, stamp.changed_at));
            Ok::<_, StoreError>(run)
        });
        Ok(finishing.await.map(drop)?)
    }

    async fn advance(&self, run: &Run, shard: &RunShard, trace_id: &TraceId) -> Result<RunShard> {
        let is_one_day = run.first_day() == Some(run.id.day) && run.id.kind != RunKind::Repair;
        let size = if is_one_day { EARNERS_PER_PAGE } else { EARNERS_PER_PAGE_OF_MANY_DAYS };
        let page = self.store.earners(run, shard, size).await?;
        let outcome = self.work(run, &page.entries, &self.stamp(trace_id)).await?;
        Ok(RunShard {
            index: shard.index,
            after: page.entries.last().map(|due| due.earner.clone()).or(shard.after.clone()),
            done: page.is_last,
            outcome: outcome.plus(&shard.outcome),
            writer: Some(new_trace_id()),
        })
    }
}
