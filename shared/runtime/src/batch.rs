//! SQS batches: each message is parsed, handled and reported separately.

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use serde::{Deserialize, de::DeserializeOwned};
use teahouse_domain::{TraceId, events::Event};

/// The body of a queue message.
pub trait Job: DeserializeOwned + Send + Sync {
    /// Names the job in logs.
    fn name(&self) -> &'static str;

    fn trace_id(&self) -> Option<&TraceId>;
}

/// An event as a rule delivers it to a queue.
#[derive(Debug, Deserialize)]
pub struct FromBus {
    pub detail: Event,
}

impl Job for FromBus {
    fn name(&self) -> &'static str {
        self.detail.change.name()
    }

    fn trace_id(&self) -> Option<&TraceId> {
        Some(&self.detail.trace_id)
    }
}

pub struct Message<J> {
    id: String,
    pub job: J,
}

/// Collects a batch's outcomes, and logs one line for each.
pub struct Report {
    worker: &'static str,
    response: SqsBatchResponse,
}

impl Report {
    /// Messages that cannot be parsed are reported as failed, and so reach the dead-letter queue.
    pub fn open<J: Job>(worker: &'static str, batch: SqsEvent) -> (Self, Vec<Message<J>>) {
        let (mut response, mut messages) = (SqsBatchResponse::default(), Vec::new());
        for record in batch.records {
            let id = record.message_id.unwrap_or_default();
            match serde_json::from_str(&record.body.unwrap_or_default()) {
                Ok(job) => messages.push(Message { id, job }),
                Err(error) => {
                    // The error's own text would quote the body.
                    let (kind, column) = (error.classify(), error.column());
                    tracing::error!(worker, message_id = id, ?kind, column, "unreadable message");
                    response.add_failure(id);
                }
            }
        }
        (Self { worker, response }, messages)
    }

    pub fn record<J: Job>(&mut self, message: &Message<J>, outcome: anyhow::Result<()>) {
        let (worker, job) = (self.worker, message.job.name());
        let trace_id = message.job.trace_id().map(TraceId::as_str);
        match outcome {
            Ok(()) => tracing::info!(trace_id, worker, job, "handled"),
            Err(error) => {
                let error = format!("{error:#}");
                tracing::error!(trace_id, worker, job, message_id = message.id, error, "failed");
                self.response.add_failure(&message.id);
            }
        }
    }

    pub fn close(self) -> SqsBatchResponse {
        self.response
    }
}

/// Handles a batch's messages concurrently. The template's batch size limits how many there are.
pub async fn each_message<J: Job>(
    worker: &'static str,
    batch: SqsEvent,
    handler: &(impl Handles<J> + Sync),
) -> SqsBatchResponse {
    let (mut report, messages) = Report::open::<J>(worker, batch);
    let mut running = Vec::new();
    for message in &messages {
        running.push(handler.run(&message.job));
    }
    for (message, outcome) in messages.iter().zip(join_all(running).await) {
        report.record(message, outcome);
    }
    report.close()
}

/// Runs one job. Every job can arrive twice, late or out of order.
pub trait Handles<J> {
    fn run(&self, job: &J) -> impl Future<Output = anyhow::Result<()>> + Send;
}
