//! Sends events and alerts to the webhooks that want them.
//!
//! A failed first attempt becomes a message for that webhook alone, which the queue retries and
//! finally dead-letters. So a webhook that is down causes no repeats for the others.

mod message;
mod sender;

use anyhow::{Context, Result};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use teahouse_domain::{
    TraceId,
    events::{Announcement, Dispatch, Webhooks},
};
use teahouse_runtime::{
    Host, JobQueue, Worker,
    batch::{Handles, each_message},
};
use teahouse_store::{Store, StoreError};

use crate::{message::Message, sender::HttpSender};

pub struct WebhookSender {
    store: Store,
    queue: JobQueue,
    sender: HttpSender,
}

/// One batch, with the settings that were read for it.
struct Batch<'a> {
    worker: &'a WebhookSender,
    webhooks: Result<Webhooks, StoreError>,
}

impl Worker for WebhookSender {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            store: host.store()?,
            queue: host.queue("WEBHOOK_QUEUE_URL")?,
            sender: HttpSender::new(host)?,
        })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        let webhooks = self.store.settings().await;
        each_message("webhook", batch, &Batch { worker: self, webhooks }).await
    }
}

impl Handles<Message> for Batch<'_> {
    async fn run(&self, message: &Message, _: &TraceId) -> Result<()> {
        let worker = self.worker;
        let webhooks = self.webhooks.as_ref().map_err(Clone::clone)?;
        match message {
            Message::Event { detail } => worker.announce(webhooks, detail).await,
            Message::Alert(alert) => worker.announce(webhooks, &alert.announcement()).await,
            Message::Dispatch(Dispatch { webhook, announcement }) => {
                // Deleting a webhook drops what was waiting for it.
                let Some(hook) = webhooks.by_name.get(webhook) else { return Ok(()) };
                let delivery = worker.sender.deliver(hook, announcement).await;
                delivery.with_context(|| format!("`{webhook}`"))
            }
        }
    }
}

impl WebhookSender {
    async fn announce(&self, webhooks: &Webhooks, announcement: &Announcement) -> Result<()> {
        let mut attempts = Vec::new();
        for (name, hook) in webhooks.wanting(&announcement.kind) {
            attempts.push(async move {
                let error = format!("{:#}", self.sender.deliver(hook, announcement).await.err()?);
                tracing::warn!(worker = "webhook", webhook = name.as_str(), error, "to be retried");
                Some(Dispatch { webhook: name.clone(), announcement: announcement.clone() })
            });
        }
        self.queue.send(&Vec::from_iter(join_all(attempts).await.into_iter().flatten())).await
    }
}
