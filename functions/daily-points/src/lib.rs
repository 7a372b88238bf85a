//! Settles the points of days that have ended, for the users who earned on them and no others.
//!
//! Settling sets a balance to what the day rows give, so a run can be repeated, overlap with
//! another or stop halfway.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::Result;
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::try_join_all;
use jiff::{Timestamp, tz::TimeZone};
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::{TraceId, UserId},
    time::Day,
};
use teahouse_runtime::{
    Clock, Host, JobQueue, Worker,
    batch::{Handles, Job, each_message},
    logs::new_trace_id,
};
use teahouse_store::{EarnerShard, Lateness, Position, Stamp, Store};

const EARNERS_PER_PAGE: usize = 100;
/// Well inside the function's timeout. What is left then goes back on the queue.
const TIME_PER_MESSAGE: Duration = Duration::from_secs(60);

pub struct DailyPoints {
    store: Store,
    queue: JobQueue,
    clock: Clock,
    zone: TimeZone,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Tick { scheduled_time: Timestamp },
    Shard(ShardJob),
}

#[derive(Serialize, Deserialize)]
struct ShardJob {
    trace_id: TraceId,
    shard: EarnerShard,
    through: Day,
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Tick { .. } => "start_settlement",
            Self::Shard(_) => "settle_shard",
        }
    }

    fn trace_id(&self) -> Option<&TraceId> {
        match self {
            Self::Tick { .. } => None,
            Self::Shard(job) => Some(&job.trace_id),
        }
    }
}

impl Worker for DailyPoints {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        let (store, queue) = (host.store()?, host.queue("POINTS_QUEUE_URL")?);
        Ok(Self { store, queue, clock: host.clock.clone(), zone: host.time_zone()? })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("daily-points", batch, self).await
    }
}

impl Handles<Message> for DailyPoints {
    async fn run(&self, message: &Message) -> Result<()> {
        match message {
            Message::Tick { scheduled_time } => {
                // Not the clock: a tick from before midnight may be retried just after it,
                // while the day's last events are still being counted.
                let through = Day::of(*scheduled_time, &self.zone).previous();
                let trace_id = new_trace_id();
                let job = |shard| ShardJob { trace_id: trace_id.clone(), shard, through };
                self.queue.send(&EarnerShard::all().map(job).collect::<Vec<_>>()).await
            }
            Message::Shard(job) => self.settle_shard(job).await,
        }
    }
}

impl DailyPoints {
    async fn settle_shard(&self, job: &ShardJob) -> Result<()> {
        let deadline = Instant::now() + TIME_PER_MESSAGE;
        let checkpoint =
            self.store.checkpoint(job.shard, Day::of(self.clock.now(), &self.zone)).await?;
        for (lateness, mut after) in [(Lateness::OnTime, checkpoint), (Lateness::Late, None)] {
            while let Some(position) = self.settle_page(job, lateness, after.as_ref()).await? {
                if Instant::now() > deadline {
                    return self.queue.send(&[job]).await;
                }
                after = Some(position);
            }
        }
        Ok(())
    }

    /// Returns where the next page begins, if there may be one.
    async fn settle_page(
        &self,
        job: &ShardJob,
        lateness: Lateness,
        after: Option<&Position>,
    ) -> Result<Option<Position>> {
        let mut slice =
            self.store.list(&job.shard.earners(lateness), after, EARNERS_PER_PAGE).await?;
        let reached_open_day =
            slice.entries.last().is_some_and(|entry| entry.value.0 > job.through);
        slice.entries.retain(|entry| entry.value.0 <= job.through);

        let mut late_days = BTreeMap::<UserId, Vec<Day>>::new();
        for (day, user) in slice.values() {
            late_days.entry(user).or_default().extend((lateness == Lateness::Late).then_some(day));
        }
        let stamp = Stamp { changed_at: self.clock.now(), trace_id: job.trace_id.clone() };
        let mut settling = Vec::new();
        for (user, days) in &late_days {
            settling.push(self.store.settle(user, job.through, days, &stamp));
        }
        try_join_all(settling).await?;
        if let (Lateness::OnTime, Some(last)) = (lateness, slice.entries.last()) {
            self.store.save_checkpoint(job.shard, &last.position).await?;
        }
        Ok(slice.resume_after.filter(|_| !reached_open_day))
    }
}
