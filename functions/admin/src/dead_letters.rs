//! Messages that failed every attempt.

use axum::Json;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Problem, Result, extract::Body};
use teahouse_domain::{Invalid, Role};
use utoipa::ToSchema;

use crate::stream_batches;

/// This many can be moved well within the gateway's 30 seconds.
const MAX_MOVED: usize = 1_000;

#[derive(Serialize, ToSchema)]
pub struct DeadLetters {
    queues: Vec<Backlog>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DeadLetterQueue)]
struct Backlog {
    name: String,
    /// As SQS estimates it.
    waiting: u64,
    /// Messages that wait in the queue that it serves. For the streams it is always 0.
    backlog: u64,
}

/// Count the messages in each dead-letter queue. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/dead-letters", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "Every dead-letter queue", body = DeadLetters)))]
pub async fn count_dead_letters(api: Api, caller: Caller) -> Result<Json<DeadLetters>> {
    caller.require(Role::Operator)?;
    let queues = api.host.work_queues().map_err(Problem::internal)?;
    let streams = api.host.stream_dead_letters().map_err(Problem::internal)?;
    let mut counts = Vec::new();
    for queue in &queues {
        let name = queue.dead_letters.name().to_owned();
        counts.push(async {
            let counts = futures::try_join!(queue.dead_letters.waiting(), queue.backlog());
            counts.map(|(waiting, backlog)| Backlog { name, waiting, backlog })
        });
    }
    let counts = futures::try_join!(try_join_all(counts), streams.waiting());
    let (mut queues, waiting) = counts?;
    queues.push(Backlog { name: streams.name().to_owned(), waiting, backlog: 0 });
    Ok(Json(DeadLetters { queues }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Redrive {
    /// The `name` of a dead-letter queue.
    queue: String,
    /// The most messages to move. One call moves no more than 1,000, or 10 stream batches.
    limit: Option<usize>,
}

#[derive(Serialize, ToSchema)]
pub struct Redriven {
    moved: usize,
}

/// Send dead letters back to their queue, or stream batches to the relay. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/dead-letters/redrive", tag = "admin", security(("token" = [])),
    request_body = Redrive, responses((status = 200, description = "How many were sent", body = Redriven)))]
pub async fn redrive(
    api: Api,
    caller: Caller,
    Body(Redrive { queue, limit }): Body<Redrive>,
) -> Result<Json<Redriven>> {
    caller.require(Role::Operator)?;
    let limit = limit.unwrap_or(MAX_MOVED).min(MAX_MOVED);
    let streams = api.host.stream_dead_letters().map_err(Problem::internal)?;
    if queue == streams.name() {
        return Ok(Json(Redriven {
            moved: stream_batches::replay(&api.host, &streams, limit).await?,
        }));
    }
    let queues = api.host.work_queues().map_err(Problem::internal)?;
    let queue = queues.iter().find(|known| known.dead_letters.name() == queue);
    let unknown = || Invalid::field("queue: is not one of the dead-letter queues");
    let moved = queue.ok_or_else(unknown)?.redrive(limit).await?;
    Ok(Json(Redriven { moved }))
}
