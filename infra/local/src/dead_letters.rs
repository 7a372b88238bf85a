//! SQS's calls on dead-letter queues. Their messages are in the data folder, so that they outlive
//! the process, and stay visible until they are deleted.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Cloud, data::StoredMessage, queues};

/// Locally, a stream's failed record is an ordinary dead letter. It is shown both in this queue and
/// in the bucket in which AWS would keep it.
const STREAM_QUEUE: &str = "StreamDeadLetters";
pub const STREAM_BUCKET: &str = "FailedStreamBatches";

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Request {
    pub queue_url: String,
    max_number_of_messages: Option<usize>,
    #[serde(default)]
    entries: Vec<Deletion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Deletion {
    id: String,
    receipt_handle: String,
}

impl Cloud {
    /// A failed batch, in the form in which Lambda writes it to the bucket.
    pub fn failed_stream_batch(&self, key: &str) -> Result<Value> {
        let letter =
            self.data.read(|state| state.dead_letters.iter().find(|it| it.id == key).cloned());
        let record: Value = serde_json::from_str(&letter.context("no such object")?.body)?;
        Ok(json!({ "payload": json!({ "Records": [record] }).to_string() }))
    }

    pub async fn serve_dead_letters(&self, operation: &str, request: &Request) -> Result<Value> {
        let name = queues::name_in(&request.queue_url);
        let has_dead_letters =
            self.wiring.queues.get(name).is_some_and(|it| it.redrive_policy.is_some());
        if has_dead_letters && operation == "GetQueueAttributes" {
            return Ok(serde_json::to_value(self.queues.attributes(name).await?)?);
        }
        let mut queues = self.wiring.queues.iter();
        let source = queues.find(|(_, queue)| {
            queue.redrive_policy.as_ref().is_some_and(|policy| policy.dead_letter_queue == name)
        });
        let is_of_streams = name == STREAM_QUEUE;
        ensure!(!self.wiring.polls(name), "{name} is not a dead-letter queue");
        let is_here = |letter: &&StoredMessage| match source {
            Some((source, _)) => letter.source == *source,
            None if is_of_streams => self.wiring.relay_of(&letter.source).is_some(),
            // A retired queue holds what an older release left in it.
            None => letter.source == name,
        };
        let body = |letter: &StoredMessage| {
            let notice = json!({ "detail": { "object": { "key": letter.id } } });
            if is_of_streams { notice.to_string() } else { letter.body.clone() }
        };
        Ok(match operation {
            "GetQueueAttributes" => {
                let count =
                    self.data.read(|state| state.dead_letters.iter().filter(is_here).count());
                json!({ "Attributes": { "ApproximateNumberOfMessages": count.to_string() } })
            }
            "ReceiveMessage" => self.data.read(|state| {
                let letters = state.dead_letters.iter().filter(is_here);
                let messages = (letters.take(request.max_number_of_messages.unwrap_or(1))).map(
                    |it| json!({ "MessageId": it.id, "ReceiptHandle": it.id, "Body": body(it) }),
                );
                json!({ "Messages": Vec::from_iter(messages) })
            }),
            "DeleteMessageBatch" => {
                // A redriven message is only in memory, so it stays on record until it is handled.
                self.data.update(|state| {
                    let is_deleted = |it: &mut StoredMessage| {
                        request.entries.iter().any(|entry| entry.receipt_handle == it.id)
                    };
                    state.unfinished.extend(state.dead_letters.extract_if(.., is_deleted));
                })?;
                let deleted = request.entries.iter().map(|entry| json!({ "Id": entry.id }));
                json!({ "Successful": Vec::from_iter(deleted), "Failed": [] })
            }
            _ => bail!("the local SQS has no {operation}"),
        })
    }
}
