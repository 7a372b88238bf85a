//! SQS batches: each message is parsed, handled and reported separately.

use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use serde::{Deserialize, de::DeserializeOwned};
use teahouse_domain::{TraceId, events::Event};

use crate::logs::new_trace_id;

/// The body of a queue message.
pub trait Job: DeserializeOwned + Send + Sync {
    /// Names the job in logs.
    fn name(&self) -> &'static str;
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
}

/// A job has its trace ID at the top, and an event has it in its `detail`. A tick has none.
#[derive(Default, Deserialize)]
struct Traced {
    trace_id: Option<TraceId>,
    detail: Option<Box<Traced>>,
}

pub struct Message<J> {
    id: String,
    trace_id: TraceId,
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
        let mut response = SqsBatchResponse::default();
        let mut messages = Vec::new();
        for record in batch.records {
            let id = record.message_id.unwrap_or_default();
            let body = record.body.unwrap_or_default();
            let Traced { trace_id, detail } = serde_json::from_str(&body).unwrap_or_default();
            let trace_id =
                trace_id.or(detail.and_then(|it| it.trace_id)).unwrap_or_else(new_trace_id);
            match serde_json::from_str(&body) {
                Ok(job) => messages.push(Message { id, trace_id, job }),
                Err(error) => {
                    // The error's own text would quote the body.
                    let kind = error.classify();
                    let column = error.column();
                    tracing::error!(worker, message_id = id, ?kind, column, "unreadable message");
                    response.add_failure(id);
                }
            }
        }
        (Self { worker, response }, messages)
    }

    pub fn record<J: Job>(&mut self, message: &Message<J>, outcome: anyhow::Result<()>) {
        let worker = self.worker;
        let job = message.job.name();
        let trace_id = message.trace_id.as_str();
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
    let running = messages.iter().map(|message| handler.run(&message.job, &message.trace_id));
    for (message, outcome) in messages.iter().zip(join_all(running).await) {
        report.record(message, outcome);
    }
    report.close()
}

/// Runs one job. Every job can arrive twice, late or out of order.
pub trait Handles<J> {
    fn run(&self, job: &J, trace_id: &TraceId) -> impl Future<Output = anyhow::Result<()>> + Send;
}
