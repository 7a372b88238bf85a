//! Moves a leg on by one page, and ends its run after the last.

use std::time::Duration;

use anyhow::Result;
use backon::{ExponentialBuilder, Retryable};
use teahouse_domain::{
    ids::TraceId,
    points::{Leg, Outcome, Run, RunKind, RunState},
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::StoreError;

use crate::{DailyPoints, message::LegJob};

const EARNERS_PER_PAGE: usize = 1_000;
/// A user's days are settled one after another, and here one user may have them all.
const EARNERS_PER_PAGE_OF_MANY_DAYS: usize = 200;

/// At the table's quota throttling is routine, and a failed message stays hidden for minutes.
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
    pub(crate) async fn send_legs(&self, run: &Run, trace_id: &TraceId) -> Result<()> {
        let job =
            |leg| LegJob { trace_id: trace_id.clone(), run: run.id, attempt: run.attempt, leg };
        self.queue.send(&Vec::from_iter((0..run.legs).map(job))).await
    }

    pub(crate) async fn walk(&self, job: &LegJob) -> Result<()> {
        (|| self.walk_once(job)).retry(patience()).when(is_transient).await
    }

    async fn walk_once(&self, job: &LegJob) -> Result<()> {
        let leg_id = (job.run, job.attempt, job.leg);
        let (run_slot, leg_slot) =
            tokio::try_join!(self.store.load::<Run>(&job.run), self.store.load::<Leg>(&leg_id))?;
        let is_current = |run: &Run| (run.state, run.attempt) == (RunState::Running, job.attempt);
        let Some(run) = run_slot.fact().cloned().filter(is_current) else { return Ok(()) };
        let blank = Leg { index: job.leg, ..Leg::default() };
        let before = leg_slot.fact().cloned().unwrap_or_else(|| blank.clone());
        let leg = if before.done {
            before.clone()
        } else {
            self.advance(&run, &before, &job.trace_id).await?
        };

        // The end of a lone leg is the end of its run, which saves a write.
        let legs = if leg.done && run.legs == 1 {
            vec![leg]
        } else {
            let saving = self
                .store
                .revise(leg_slot, &self.stamp(&job.trace_id), |stored| {
                    let stored = stored.unwrap_or_else(|| blank.clone());
                    Ok::<_, StoreError>(Some(if stored == before { leg.clone() } else { stored }))
                })
                .await?;
            match saving {
                // Another worker did this page too, and carries on. So repeats die out.
                Some(saved) if saved != leg => return Ok(()),
                _ if !leg.done => return self.queue.send(&[job]).await,
                _ => self.store.legs(&run).await?,
            }
        };
        if legs.iter().filter(|leg| leg.done).count() < run.legs.into() {
            return Ok(());
        }
        let (outcome, stamp) = (Outcome::of(&legs), self.stamp(&job.trace_id));
        let finishing = self.store.revise(run_slot, &stamp, |mut run| {
            run.iter_mut().for_each(|run| run.finish(job.attempt, &outcome, stamp.changed_at));
            Ok::<_, StoreError>(run)
        });
        Ok(finishing.await.map(drop)?)
    }

    async fn advance(&self, run: &Run, leg: &Leg, trace_id: &TraceId) -> Result<Leg> {
        let is_one_day = run.first_day() == Some(run.id.day) && run.id.kind != RunKind::Repair;
        let size = if is_one_day { EARNERS_PER_PAGE } else { EARNERS_PER_PAGE_OF_MANY_DAYS };
        let page = self.store.earners(run, leg, size).await?;
        let outcome = self.work(run, &page.entries, &self.stamp(trace_id)).await?;
        Ok(Leg {
            index: leg.index,
            after: page.entries.last().map(|due| due.earner.clone()).or(leg.after.clone()),
            done: page.is_last,
            outcome: outcome.plus(&leg.outcome),
            writer: Some(new_trace_id()),
        })
    }
}
