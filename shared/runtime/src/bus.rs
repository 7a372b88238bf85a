//! Publishes events on the stack's EventBridge bus.

use std::sync::Arc;

use anyhow::{Context, Result};
use aws_sdk_eventbridge::{Client, types::PutEventsRequestEntry};
use serde::Serialize;
use teahouse_domain::events::{Event, SCHEMA_VERSION, Webhooks};
use teahouse_store::{Read, Store};
use tokio::sync::Mutex;

use crate::{Clock, Host, ShortCache};

const SOURCE: &str = "teahouse";

#[derive(Serialize)]
struct Detail<'a> {
    #[serde(flatten)]
    event: &'a Event,
    #[serde(skip_serializing_if = "Option::is_none")]
    schema_version: Option<u32>,
    /// The webhooks' rule matches this, so an event that none of them wants costs nothing more.
    #[serde(skip_serializing_if = "Option::is_none")]
    forward_to: Option<&'static str>,
}

pub struct Bus {
    client: Client,
    name: String,
    store: Store,
    clock: Clock,
    /// This is locked, so that concurrent batches share one read.
    webhooks: Mutex<ShortCache<(), Arc<Webhooks>>>,
}

impl Bus {
    pub const BATCH_LIMIT: usize = 10;

    pub(crate) fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            client: Client::new(&host.sdk),
            name: host.required("EVENT_BUS")?.to_owned(),
            store: host.store()?,
            clock: host.clock.clone(),
            webhooks: Mutex::new(ShortCache::new(1)),
        })
    }

    /// Whether a webhook wants the event. If the settings cannot be read, the worker decides later.
    async fn has_webhook(&self, event: &Event) -> bool {
        let load = async {
            self.store.get(&(), Read::Eventual).await.map(|it| Arc::new(it.unwrap_or_default()))
        };
        let webhooks = self.webhooks.lock().await.get_or_load(&(), self.clock.now(), load).await;
        webhooks.map_or(true, |webhooks| webhooks.wanting(event.change.name()).next().is_some())
    }

    /// Publishes up to [`Self::BATCH_LIMIT`] events, and succeeds only once the bus has them all.
    pub async fn publish(&self, events: Vec<&Event>) -> Result<()> {
        let mut entries = Vec::new();
        for event in events {
            let schema_version = event.change.is_public().then_some(SCHEMA_VERSION);
            let has_webhook = event.change.is_public() && self.has_webhook(event).await;
            let entry = PutEventsRequestEntry::builder()
                .event_bus_name(&self.name)
                .source(SOURCE)
                .detail_type(event.change.name())
                .detail(serde_json::to_string(&Detail {
                    event,
                    schema_version,
                    forward_to: has_webhook.then_some("webhooks"),
                })?);
            entries.push(entry.build());
        }
        let mut pauses = crate::resend_pauses();
        loop {
            let output = self.client.put_events().set_entries(Some(entries.clone())).send().await?;
            // A 200 can hold failures. Results match entries by position.
            let mut results = output.entries().iter();
            entries.retain(|_| results.next().is_none_or(|result| result.error_code.is_some()));
            if entries.is_empty() {
                return Ok(());
            }
            let code = output.entries().iter().find_map(|result| result.error_code());
            let pause =
                pauses.next().with_context(|| format!("the bus refused an event: {code:?}"))?;
            tokio::time::sleep(pause).await;
        }
    }
}
