//! The messages on the points queue.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{TraceId, points::RunId};
use teahouse_runtime::batch::{FromBus, Job};

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Message {
    Tick { scheduled_time: Timestamp },
    Shard(ShardJob),
    Probe { probe_at: Timestamp },
    Check(Check),
    Event(Box<FromBus>),
}

/// Asks for the next page of a shard, starting from its stored checkpoint.
#[derive(Serialize, Deserialize)]
pub struct ShardJob {
    pub trace_id: TraceId,
    pub run: RunId,
    pub attempt: u32,
    #[serde(rename = "leg")]
    pub shard: u16,
}

#[derive(Serialize, Deserialize)]
pub struct Check {
    pub trace_id: TraceId,
    pub probed_at: Timestamp,
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Tick { .. } => "plan_runs",
            Self::Shard(job) => job.run.kind.name(),
            Self::Probe { .. } => "probe",
            Self::Check(_) => "check_probe",
            Self::Event(event) => event.name(),
        }
    }
}
