//! How runs and the checkpoints of their shards are stored.

use jiff::Timestamp;
use teahouse_domain::{
    Day,
    points::{ONLINE_DAYS, Run, RunId, RunKind, RunShard, RunState},
};

use super::BookingTime;
use crate::{
    Fact, Listing, Order, Position, Result, Stamp, Store, StoreError,
    keys::{self, Numbered},
    record, whole,
};

/// A run, its attempt, and the shard's index.
pub type RunShardId = (RunId, u32, u16);

record!(Run, "run", |id: RunId| keys::runs(id.kind).key(id.day));
record!(RunShard, "leg", |(run, attempt, index): RunShardId| {
    keys::shards(*run, *attempt).key(Numbered((*index).into()))
});

impl Fact for Run {}

impl Fact for RunShard {
    fn kept_days(&self) -> Option<i64> {
        Some(ONLINE_DAYS)
    }
}

impl Listing<Run> {
    /// The runs of one kind, latest day first.
    pub fn runs(kind: RunKind) -> Self {
        Self::new(keys::runs(kind), Order::Descending, whole).strongly()
    }
}

impl Store {
    /// The started run with the latest day, up to `through`.
    pub async fn latest_run(&self, kind: RunKind, through: Option<Day>) -> Result<Option<Run>> {
        let started =
            |position: &Position, item| Ok(whole(position, item)?.filter(Run::has_started));
        let listing = Listing { decode: started, ..Listing::runs(kind) };
        let after = through.map(|day| Position(day.next().to_string()));
        Ok(self.list_after(&listing, after, 1).await?.pop())
    }

    /// Oldest first.
    pub async fn runs_after(
        &self,
        kind: RunKind,
        day: Option<Day>,
        count: usize,
    ) -> Result<Vec<Run>> {
        let listing = Listing { order: Order::Ascending, ..Listing::runs(kind) };
        self.list_after(&listing, day.map(|day| Position(day.to_string())), count).await
    }

    /// Today may already be settled, if the time zone was changed or the local clock was put back.
    pub async fn booking_time(&self, now: Timestamp, today: Day) -> Result<BookingTime> {
        let settled = self.latest_run(RunKind::Settlement, None).await?;
        Ok(BookingTime {
            now,
            open_from: settled.map_or(today, |run| today.max(run.id.day.next())),
        })
    }

    /// Starts `run`, unless `may_replace` refuses the stored run's state. Returns the stored run.
    pub async fn start_run(
        &self,
        mut run: Run,
        stamp: &Stamp,
        may_replace: impl Fn(RunState) -> bool,
    ) -> Result<Run> {
        let (slot, shards) =
            tokio::try_join!(self.load::<Run>(&run.id), self.shard_count_for(&run))?;
        run.shards = shards;
        let started = self.revise(slot, stamp, |stored| {
            Ok::<_, StoreError>(match stored {
                Some(stored) if !may_replace(stored.state) => Some(stored),
                stored => Some(run.started_after(stored.as_ref(), stamp.changed_at)),
            })
        });
        Ok(started.await?.unwrap_or(run))
    }

    /// The shards that have written a checkpoint.
    pub async fn shards(&self, run: &Run) -> Result<Vec<RunShard>> {
        let partition = keys::shards(run.id, run.attempt);
        self.list_all(&Listing::new(partition, Order::Ascending, whole).strongly()).await
    }
}
