//! The conditions that the health check watches.

use anyhow::Result;
use futures::future::try_join_all;
use jiff::{SignedDuration, Timestamp};
use teahouse_runtime::{DeadLetterQueue, WorkQueue};
use teahouse_store::{Listing, operations::HealthState, ranking::ListHead};

use crate::Health;

const MAX_REVIEW_BACKLOG: usize = 500;
const BETWEEN_CHECKS: SignedDuration = SignedDuration::from_mins(5);

/// A condition that does not hold at the moment.
pub struct Failure {
    pub name: String,
    pub detail: String,
    /// How long it may last before the operators are told.
    pub tolerated: SignedDuration,
}

impl Failure {
    fn new(name: impl Into<String>, detail: impl Into<String>) -> Self {
        Self { name: name.into(), detail: detail.into(), tolerated: SignedDuration::ZERO }
    }

    /// A schedule can fire a minute early or late, relative to its last time.
    fn after_minutes(self, minutes: i64) -> Self {
        Self { tolerated: SignedDuration::from_mins(minutes - 1), ..self }
    }
}

async fn dead_letters(queue: &DeadLetterQueue) -> Result<Option<Failure>> {
    let count = queue.waiting().await?;
    let detail =
        format!("{count} messages failed every attempt. `teahouse redrive` sends them again.");
    Ok((count > 0).then(|| Failure::new(format!("dead_letters {}", queue.name()), detail)))
}

/// Fails if a worker has left no sign of life for this many minutes.
fn silence(name: &str, last: Option<Timestamp>, now: Timestamp, minutes: i64) -> Option<Failure> {
    let failure = Failure::new(name, format!("It has not run for {minutes} minutes."));
    match last {
        // A new stack has not had the time.
        None => Some(failure.after_minutes(minutes)),
        Some(last) => {
            (now.duration_since(last) > SignedDuration::from_mins(minutes)).then_some(failure)
        }
    }
}

impl Health {
    pub(crate) async fn failures(
        &self,
        state: &HealthState,
        now: Timestamp,
    ) -> Result<Vec<Failure>> {
        let dead = self.queues.iter().map(|it| &it.dead_letters).chain([&self.stream_dead_letters]);
        let (dead, backlogs, hot_lists, review) = tokio::try_join!(
            try_join_all(dead.map(dead_letters)),
            try_join_all(self.queues.iter().map(|queue| self.backlog(queue))),
            self.hot_lists(now),
            self.review_backlog(),
        )?;
        let is_late =
            state.thread_ranked_late.is_some_and(|at| now.duration_since(at) <= BETWEEN_CHECKS);
        let late = Failure::new(
            "hot_comments",
            "Threads' likes and replies wait over 15 minutes to be ranked.",
        );
        let others = [
            hot_lists,
            review,
            is_late.then(|| late.after_minutes(5)),
            silence("self_check", state.self_checked, now, 120),
            silence("ranking", state.ranking_ticked, now, 12),
        ];
        Ok(dead.into_iter().chain(backlogs).chain(others).flatten().collect())
    }

    /// A healthy queue is nearly always empty, because Lambda takes messages as they come.
    async fn backlog(&self, queue: &WorkQueue) -> Result<Option<Failure>> {
        // A webhook's retries wait in its queue for up to an hour.
        if queue.name() == self.webhook_queue {
            return Ok(None);
        }
        let is_of_comments = self.comment_queues.split_whitespace().any(|it| it == queue.name());
        let minutes = if is_of_comments { 5 } else { 30 };
        let count = queue.backlog().await?;
        let detail = format!(
            "{count} messages are waiting, and some were at every check for {minutes} minutes."
        );
        Ok((count > 0).then(|| {
            Failure::new(format!("backlog {}", queue.name()), detail).after_minutes(minutes)
        }))
    }

    async fn hot_lists(&self, now: Timestamp) -> Result<Option<Failure>> {
        let heads = self.store.list_all(&Listing::hot_list_heads().eventually()).await?;
        let latest = heads.iter().max_by_key(|head| head.overdue(now));
        let overdue = latest.map(|head: &ListHead| head.overdue(now)).unwrap_or_default();
        self.metrics.put_detailed("HotListOverdue", overdue.as_secs_f64(), "Seconds");
        Ok(latest.filter(|_| overdue >= BETWEEN_CHECKS).map(|head| {
            Failure::new(
                "hot_lists",
                format!("The list of {} is {} minutes past due.", head.scope, overdue.as_mins()),
            )
        }))
    }

    async fn review_backlog(&self) -> Result<Option<Failure>> {
        let waiting = self.store.review_queue(None, 2 * MAX_REVIEW_BACKLOG).await?.entries.len();
        self.metrics.put_detailed("ReviewBacklog", u32::try_from(waiting)?.into(), "Count");
        let detail = format!("Over {MAX_REVIEW_BACKLOG} items await review.");
        Ok((waiting > MAX_REVIEW_BACKLOG).then(|| Failure::new("review_backlog", detail)))
    }
}
