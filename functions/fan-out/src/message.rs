//! The messages on the fan-out queue.

use serde::{Deserialize, Serialize};
use teahouse_domain::{TraceId, UserId, timelines::FollowersCounted};
use teahouse_runtime::batch::{FromBus, Job};
use teahouse_store::{Position, timelines::AuthorShard};

use crate::{publish::FollowerRange, rebuild::Rebuild};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Message {
    Event(FromBus),
    Recounted(FollowersCounted),
    Step(FanOutJob),
}

/// A task that this function has queued for itself.
#[derive(Serialize, Deserialize)]
pub struct FanOutJob {
    pub trace_id: TraceId,
    /// How many steps led to this one.
    pub hops: u32,
    pub task: Task,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Deliver(FollowerRange),
    Review { author: UserId },
    Sweep { shard: AuthorShard, after: Option<Position> },
    Rebuild(Rebuild),
}

impl Task {
    /// The tenant in SQS's fair queueing, so that one user's tasks do not hold up others'.
    pub fn tenant(&self) -> &str {
        match self {
            Self::Deliver(range) => range.post.author.as_str(),
            Self::Rebuild(rebuild) => rebuild.reader.as_str(),
            // A change of settings reviews thousands of authors, and must not hold up posts.
            Self::Review { .. } | Self::Sweep { .. } => "",
        }
    }
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Event(event) => event.name(),
            Self::Recounted(_) => "recounted",
            Self::Step(step) => match step.task {
                Task::Deliver(_) => "deliver",
                Task::Review { .. } => "review",
                Task::Sweep { .. } => "sweep",
                Task::Rebuild(_) => "rebuild",
            },
        }
    }
}
