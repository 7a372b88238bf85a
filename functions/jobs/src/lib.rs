//! Runs the long jobs that rewrite many rows: erasures, changed bylines and the upgrade.
//!
//! Their queue delays a job's first message until every request and worker that began before its
//! cause has ended. So nothing can write, behind the job, what the job is there to replace.

mod bylines;
mod erasure;
mod upgrade;

use anyhow::{Result, bail};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use serde::Deserialize;
use teahouse_domain::{TraceId, events::Change};
use teahouse_runtime::{
    Clock, Host, JobQueue, WorkQueue, Worker,
    batch::{FromBus, Handles, Job, each_message},
};
use teahouse_store::Store;

use self::{bylines::RewriteBylines, erasure::ContinueErasure, upgrade::ContinueUpgrade};

pub struct Jobs {
    store: Store,
    queue: JobQueue,
    retired_queues: Vec<WorkQueue>,
    clock: Clock,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Event(Box<FromBus>),
    Bylines(RewriteBylines),
    Erasure(ContinueErasure),
    Upgrade(ContinueUpgrade),
    Tick {
        #[serde(rename = "scheduled_time")]
        _scheduled_time: jiff::Timestamp,
    },
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Event(event) => event.name(),
            Self::Bylines(_) => "rewrite_bylines",
            Self::Erasure(_) => "erase_more",
            Self::Upgrade(_) => "upgrade_more",
            Self::Tick { .. } => "resume_jobs",
        }
    }
}

impl Worker for Jobs {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            store: host.store()?,
            queue: host.queue("JOBS_QUEUE_URL")?,
            retired_queues: host.retired_queues()?,
            clock: host.clock.clone(),
        })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("jobs", batch, self).await
    }
}

impl Handles<Message> for Jobs {
    async fn run(&self, message: &Message, trace_id: &TraceId) -> Result<()> {
        match message {
            Message::Event(event) => match &event.detail.change {
                Change::UserErasing { user } => self.erase(user, trace_id).await,
                Change::UserChanged { user } => self.start_bylines(user, trace_id).await,
                other => bail!("`{}` starts no job", other.name()),
            },
            Message::Bylines(job) => self.rewrite_bylines(job.clone()).await,
            Message::Erasure(ContinueErasure { user, .. }) => self.erase(user, trace_id).await,
            Message::Upgrade(step) => self.continue_upgrade(step).await,
            Message::Tick { .. } => {
                self.resume_upgrade(trace_id).await?;
                self.resume_bylines(trace_id).await
            }
        }
    }
}
