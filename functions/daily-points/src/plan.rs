//! Decides which run is due: each day in turn, then late points, then the push.
//!
//! It uses the time of the tick and not the clock. A tick from before midnight may be retried just
//! after it, while the day's last events are still being counted.

use anyhow::Result;
use jiff::Timestamp;
use teahouse_domain::{
    Day, TraceId,
    operations::StackOrigin,
    points::{Leaderboard, PushSettings, Run, RunId, RunKind, RunState, oldest_online_day},
};
use teahouse_store::{Listing, Read};

use crate::DailyPoints;

/// How many settled days are searched for one to push.
const PUSH_CANDIDATES: usize = 100;

struct Plan<'a> {
    worker: &'a DailyPoints,
    as_of: Timestamp,
    /// The last day that has ended.
    through: Day,
    trace_id: &'a TraceId,
}

impl DailyPoints {
    fn plan<'a>(&'a self, as_of: Timestamp, trace_id: &'a TraceId) -> Plan<'a> {
        Plan { worker: self, as_of, through: Day::of(as_of, &self.zone).previous(), trace_id }
    }

    pub(crate) async fn tick(&self, time: Timestamp, trace_id: &TraceId) -> Result<()> {
        // During a restore, some of a day's earners may not be there yet.
        if self.store.settings::<StackOrigin>().await?.is_being_restored() {
            return Ok(());
        }
        let plan = self.plan(time, trace_id);
        // A run whose message was dead-lettered gets another try each hour.
        for kind in [RunKind::Settlement, RunKind::Late, RunKind::Push] {
            if let Some(run) = plan.latest(kind).await?.filter(|run| run.state == RunState::Running)
            {
                self.queue_shards(&run, trace_id).await?;
            }
        }
        plan.settle_or_push().await
    }

    pub(crate) async fn follow(
        &self,
        id: RunId,
        state: RunState,
        trace_id: &TraceId,
    ) -> Result<()> {
        // If the state has changed again, that change has its own event.
        let run = self.store.get::<Run>(&id, Read::Strong).await?;
        let Some(run) = run.filter(|run| run.state == state) else { return Ok(()) };
        let plan = self.plan(run.as_of, trace_id);
        match (state, id.kind) {
            (RunState::Running, _) => self.queue_shards(&run, trace_id).await,
            (RunState::Stopped, _) => Ok(()),
            (RunState::Waiting, RunKind::Push) => plan.push_if_due(id.day).await.map(drop),
            (RunState::Waiting, _) => plan.settle_or_push().await,
            (RunState::Finished, kind) => {
                match kind {
                    RunKind::Settlement => plan.settle_or_push().await?,
                    // More points may have arrived late meanwhile, but they wait for the next tick.
                    RunKind::Late | RunKind::Push => plan.push().await?,
                    RunKind::DryRun | RunKind::Repair | RunKind::Recount => {}
                }
                if !matches!(kind, RunKind::DryRun | RunKind::Push) {
                    plan.recount().await?;
                }
                self.topics.run_finished(&run).await
            }
        }
    }
}

impl Plan<'_> {
    async fn latest(&self, kind: RunKind) -> Result<Option<Run>> {
        Ok(self.worker.store.latest_run(kind, Some(self.through)).await?)
    }

    fn run(&self, kind: RunKind, day: Day) -> Run {
        Run::waiting(RunId { kind, day }, self.as_of)
    }

    async fn start(&self, run: Run, replaces: RunState) -> Result<RunState> {
        let stamp = self.worker.stamp(self.trace_id);
        Ok(self.worker.store.start_run(run, &stamp, |state| state == replaces).await?.state)
    }

    async fn settle_or_push(&self) -> Result<()> {
        match self.settle().await? {
            Some(RunState::Running) => Ok(()),
            _ => self.push().await,
        }
    }

    /// Starts the next settlement or late run, if there is anything to settle. Returns its state.
    async fn settle(&self) -> Result<Option<RunState>> {
        let store = &self.worker.store;
        let through = self.through;
        let settled = self.latest(RunKind::Settlement).await?;
        if let Some(run) = settled.as_ref().filter(|run| !run.is_finished()) {
            return Ok(Some(run.state));
        }
        let settled = settled.map(|run| run.id.day);
        let (next_day, late_day) = tokio::try_join!(
            store.first_day_due(RunKind::Settlement, settled.map(Day::next), through),
            store.first_day_due(RunKind::Late, None, through),
        )?;
        // Late rows join their days' lists as they are settled. Yesterday's run comes first even if
        // it is empty, or else an imported history would get a run for each of its days.
        let is_behind = late_day.is_some() && settled < Some(through);
        let (run, replaces) = match (next_day.or(is_behind.then_some(through)), late_day) {
            (Some(day), _) => (self.run(RunKind::Settlement, day), RunState::Waiting),
            (None, Some(_)) => match self.latest(RunKind::Late).await? {
                Some(run) if !run.is_finished() => return Ok(Some(run.state)),
                _ => (self.run(RunKind::Late, through), RunState::Finished),
            },
            (None, None) => return Ok(None),
        };
        self.start(run, replaces).await.map(Some)
    }

    /// Pushes one day at a time. A stopped push does not hold back later ones.
    async fn push(&self) -> Result<()> {
        let pushed = self.latest(RunKind::Push).await?;
        if pushed.as_ref().is_some_and(|run| run.state == RunState::Running) {
            return Ok(());
        }
        let after = pushed.map(|run| run.id.day);
        for settled in
            self.worker.store.runs_after(RunKind::Settlement, after, PUSH_CANDIDATES).await?
        {
            if settled.has_started() && self.push_if_due(settled.id.day).await? != RunState::Stopped
            {
                break;
            }
        }
        Ok(())
    }

    async fn push_if_due(&self, day: Day) -> Result<RunState> {
        let store = &self.worker.store;
        let settlement = RunId { kind: RunKind::Settlement, day };
        let (settings, settlement) = tokio::try_join!(
            store.settings::<PushSettings>(),
            store.get::<Run>(&settlement, Read::Strong)
        )?;
        if settlement.is_some_and(|run| run.is_finished())
            && settings.is_due(day, self.as_of, &self.worker.zone)
        {
            return self.start(self.run(RunKind::Push, day), RunState::Waiting).await;
        }
        Ok(RunState::Waiting)
    }

    async fn recount(&self) -> Result<()> {
        let oldest = oldest_online_day(Day::of(self.worker.clock.now(), &self.worker.zone));
        let boards = self.worker.store.list_all(&Listing::leaderboards()).await?;
        let unsure =
            boards.into_iter().filter(Leaderboard::needs_recount).map(|board| board.period);
        let recounts = Vec::from_iter(unsure.filter(|period| !period.begins_before(oldest)));
        if recounts.is_empty()
            || self.latest(RunKind::Recount).await?.is_some_and(|run| !run.is_finished())
        {
            return Ok(());
        }
        let run = Run { recounts, ..self.run(RunKind::Recount, self.through) };
        self.start(run, RunState::Finished).await.map(drop)
    }
}
