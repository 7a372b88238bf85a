//! What arrives on the ranking queues.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::ids::{PostId, SectionId, TraceId};
use teahouse_runtime::batch::{FromBus, Job};
use teahouse_store::{Leg, Position};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Message {
    /// From the schedule. Ranking reads the clock, so a late one does no harm.
    Tick {
        #[serde(rename = "scheduled_time")]
        _scheduled_time: Timestamp,
        /// Ranks every section, due or not.
        #[serde(default)]
        everything: bool,
    },
    Event(FromBus),
    Step(Step),
}

/// Work that this function left for itself.
#[derive(Serialize, Deserialize)]
pub struct Step {
    pub trace_id: TraceId,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Section(SectionJob),
    Home,
    Thread(PostId),
    /// Goes on finding the threads that are due.
    ThreadsAfter(Position),
}

#[derive(Serialize, Deserialize)]
pub struct SectionJob {
    pub section: SectionId,
    /// Jobs that piled up behind a failure then cost one small read each.
    pub only_if_due: bool,
    pub leg: Leg,
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Tick { .. } => "find_due_lists",
            Self::Event(event) => event.name(),
            Self::Step(Step { task: Task::Section(_), .. }) => "rank_section",
            Self::Step(Step { task: Task::Home, .. }) => "merge_home",
            Self::Step(Step { task: Task::Thread(_), .. }) => "rank_thread",
            Self::Step(Step { task: Task::ThreadsAfter(_), .. }) => "find_due_threads",
        }
    }

    fn trace_id(&self) -> Option<&TraceId> {
        match self {
            Self::Tick { .. } => None,
            Self::Event(event) => event.trace_id(),
            Self::Step(step) => Some(&step.trace_id),
        }
    }
}
