//! Publishes events on the stack's EventBridge bus.

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_eventbridge::{Client, types::PutEventsRequestEntry};
use teahouse_domain::event::Event;

const SOURCE: &str = "teahouse";

#[derive(Debug, Clone)]
pub struct Bus {
    client: Client,
    name: String,
}

impl Bus {
    pub const BATCH_LIMIT: usize = 10;

    pub(crate) fn new(sdk: &SdkConfig, name: &str) -> Self {
        Self { client: Client::new(sdk), name: name.to_owned() }
    }

    /// Succeeds only once the bus has taken every one of at most [`Self::BATCH_LIMIT`] events.
    pub async fn publish(&self, events: Vec<&Event>) -> Result<()> {
        let mut entries = Vec::new();
        for event in events {
            let entry = PutEventsRequestEntry::builder()
                .event_bus_name(&self.name)
                .source(SOURCE)
                .detail_type(event.change.name())
                .detail(serde_json::to_string(event)?);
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
