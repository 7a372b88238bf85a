//! SQS, embedded and in memory.
//!
//! Each visible message is announced on its queue's channel with a [`WorkGuard`]. So a poller wakes
//! at once, knows how many messages to take, and keeps the stack busy until it has handled them.

use std::collections::HashMap;

use anyhow::{Context, Result};
use rustack_sqs_core::{config::SqsConfig, provider::RustackSqs};
use rustack_sqs_model::{
    input::{
        ChangeMessageVisibilityInput, CreateQueueInput, DeleteMessageInput,
        GetQueueAttributesInput, ReceiveMessageInput, SendMessageBatchInput, SendMessageInput,
    },
    output::{GetQueueAttributesOutput, SendMessageBatchOutput},
};
use tokio::sync::{
    mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel},
    watch,
};

use super::{
    activity::{Activity, WorkGuard},
    meter::Meter,
};

/// This is the longest that SQS allows. The poller itself returns a message that has failed.
const HIDDEN_FOR_SECONDS: i32 = 43_200;
const BATCH_LIMIT: usize = 10;

/// Receives one guard for each new message or change.
pub type Arrivals = UnboundedReceiver<WorkGuard>;

/// The senders of all arrival channels, by queue or table.
#[derive(Default)]
pub struct ArrivalSenders(HashMap<String, UnboundedSender<WorkGuard>>);

impl ArrivalSenders {
    pub fn install(&mut self, source: &str) -> Arrivals {
        let (sender, arrivals) = unbounded_channel();
        self.0.insert(source.to_owned(), sender);
        arrivals
    }

    /// Announces an arrival. It does nothing for a source that nobody reads.
    pub fn notify(&self, source: &str, guard: WorkGuard) {
        if let Some(sender) = self.0.get(source) {
            drop(sender.send(guard));
        }
    }
}

pub struct Delivery {
    pub id: String,
    pub body: String,
    receipt_handle: String,
    guard: WorkGuard,
}

pub struct Queues {
    sqs: RustackSqs,
    senders: ArrivalSenders,
    activity: Activity,
    meter: Meter,
    /// A queue whose poller waits, so that a backlog builds up.
    held: watch::Sender<Option<String>>,
}

/// The engine finds a queue by the last segment, and nothing connects to the host.
pub fn url(queue: &str) -> String {
    format!("http://127.0.0.1/000000000000/{queue}")
}

pub fn name_in(url: &str) -> &str {
    url.rsplit('/').next().unwrap_or(url)
}

impl Queues {
    pub async fn create(
        names: Vec<String>,
        senders: ArrivalSenders,
        activity: Activity,
        meter: Meter,
    ) -> Result<Self> {
        let sqs = RustackSqs::new(SqsConfig::default());
        for queue_name in names {
            sqs.create_queue(CreateQueueInput { queue_name, ..Default::default() }).await?;
        }
        Ok(Self { sqs, senders, activity, meter, held: watch::Sender::default() })
    }

    pub fn hold(&self, queue: Option<&str>) {
        self.held.send_replace(queue.map(str::to_owned));
    }

    pub async fn until_released(&self, queue: &str) {
        // This fails only without a sender, and `self` has one.
        drop(self.held.subscribe().wait_for(|held| held.as_deref() != Some(queue)).await);
    }

    pub async fn send(&self, queue: &str, message_body: String) -> Result<()> {
        let guard = self.activity.begin();
        self.sqs
            .send_message(SendMessageInput {
                queue_url: url(queue),
                message_body,
                ..Default::default()
            })
            .await?;
        self.meter.record(|usage| usage.sqs_requests += 1);
        self.senders.notify(queue, guard);
        Ok(())
    }

    pub async fn send_batch(
        &self,
        mut batch: SendMessageBatchInput,
    ) -> Result<SendMessageBatchOutput> {
        // The engine has no fair queues, and would refuse a group outside a FIFO queue.
        batch.entries.iter_mut().for_each(|entry| entry.message_group_id = None);
        let queue = name_in(&batch.queue_url).to_owned();
        let output = self.sqs.send_message_batch(batch).await?;
        self.meter.record(|usage| usage.sqs_requests += 1);
        for _ in &output.successful {
            self.senders.notify(&queue, self.activity.begin());
        }
        Ok(output)
    }

    pub async fn attributes(&self, queue: &str) -> Result<GetQueueAttributesOutput> {
        let all = GetQueueAttributesInput {
            queue_url: url(queue),
            attribute_names: vec!["All".to_owned()],
        };
        Ok(self.sqs.get_queue_attributes(all).await?)
    }

    /// Takes as many messages as have been announced.
    pub async fn receive(&self, queue: &str, mut guards: Vec<WorkGuard>) -> Result<Vec<Delivery>> {
        let mut deliveries = Vec::new();
        while !guards.is_empty() {
            let wanted = ReceiveMessageInput {
                queue_url: url(queue),
                max_number_of_messages: Some(guards.len().min(BATCH_LIMIT).try_into()?),
                visibility_timeout: Some(HIDDEN_FOR_SECONDS),
                wait_time_seconds: Some(1),
                ..Default::default()
            };
            for message in self.sqs.receive_message(wanted).await?.messages {
                deliveries.push(Delivery {
                    id: message.message_id.unwrap_or_default(),
                    body: message.body.unwrap_or_default(),
                    receipt_handle: message.receipt_handle.unwrap_or_default(),
                    guard: guards.pop().context("a message came unannounced")?,
                });
            }
            // Lambda receives ten messages a request, and deletes them with another.
            self.meter.record(|usage| usage.sqs_requests += 2);
        }
        Ok(deliveries)
    }

    pub async fn delete(&self, queue: &str, delivery: Delivery) -> Result<()> {
        let receipt_handle = delivery.receipt_handle;
        self.sqs
            .delete_message(DeleteMessageInput { queue_url: url(queue), receipt_handle })
            .await?;
        Ok(())
    }

    pub async fn put_back(&self, queue: &str, delivery: Delivery) -> Result<()> {
        let Delivery { receipt_handle, guard, .. } = delivery;
        let visible = ChangeMessageVisibilityInput {
            queue_url: url(queue),
            receipt_handle,
            visibility_timeout: 0,
        };
        self.sqs.change_message_visibility(visible).await?;
        self.senders.notify(queue, guard);
        Ok(())
    }
}
