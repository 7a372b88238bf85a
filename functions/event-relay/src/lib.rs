//! Turns changes to facts into events on the bus. The fact is its own outbox: there is no
//! second write to lose.

use anyhow::Result;
use aws_lambda_events::{
    dynamodb,
    streams::{DynamoDbBatchItemFailure, DynamoDbEventResponse},
};
use futures::future::join_all;
use teahouse_domain::events::Event;
use teahouse_runtime::{Bus, Host, Worker};
use teahouse_store::events::events_from_images;

pub struct EventRelay {
    bus: Bus,
}

struct Outgoing {
    sequence_number: String,
    event: Event,
}

impl Worker for EventRelay {
    type Batch = dynamodb::Event;
    type Failures = DynamoDbEventResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self { bus: host.bus()? })
    }

    /// Reports only the first failure, because Lambda redelivers everything from that record on.
    async fn handle(&self, batch: dynamodb::Event) -> DynamoDbEventResponse {
        let mut outgoing = Vec::new();
        let mut unreadable = None;
        for dynamodb::EventRecord { change, .. } in batch.records {
            let sequence_number = change.sequence_number.unwrap_or_default();
            match events_from_images(change.old_image, change.new_image) {
                Ok(events) => outgoing.extend(
                    events
                        .into_iter()
                        .map(|event| Outgoing { sequence_number: sequence_number.clone(), event }),
                ),
                Err(error) => {
                    tracing::error!(worker = "event-relay", sequence_number, %error, "unreadable record");
                    unreadable = Some(sequence_number);
                    break;
                }
            }
        }
        let publishing = outgoing.chunks(Bus::BATCH_LIMIT).map(|chunk| self.publish(chunk));
        let unpublished = join_all(publishing).await.into_iter().flatten().next();
        let mut response = DynamoDbEventResponse::default();
        if let Some(sequence_number) = unpublished.or(unreadable) {
            let mut failure = DynamoDbBatchItemFailure::default();
            failure.item_identifier = Some(sequence_number);
            response.batch_item_failures.push(failure);
        }
        response
    }
}

impl EventRelay {
    /// Publishes a chunk. If any of it fails, returns the sequence number to resume from.
    async fn publish(&self, chunk: &[Outgoing]) -> Option<String> {
        let outcome =
            self.bus.publish(chunk.iter().map(|outgoing| &outgoing.event).collect()).await;
        let error = outcome.err().map(|error| format!("{error:#}"));
        for Outgoing { event, .. } in chunk {
            let trace_id = event.trace_id.as_str();
            let worker = "event-relay";
            let job = event.change.name();
            match &error {
                None => tracing::info!(trace_id, worker, job, "handled"),
                Some(error) => tracing::error!(trace_id, worker, job, error, "failed"),
            }
        }
        error.and(chunk.first()).map(|first| first.sequence_number.clone())
    }
}
