//! Sends jobs to a queue.

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_sqs::{Client, types::SendMessageBatchRequestEntry};
use serde::Serialize;

const BATCH_LIMIT: usize = 10;

#[derive(Debug, Clone)]
pub struct JobQueue {
    client: Client,
    url: String,
}

impl JobQueue {
    pub(crate) fn new(sdk: &SdkConfig, url: &str) -> Self {
        Self { client: Client::new(sdk), url: url.to_owned() }
    }

    pub async fn send(&self, jobs: &[impl Serialize + Sync]) -> Result<()> {
        for chunk in jobs.chunks(BATCH_LIMIT) {
            let mut entries = Vec::new();
            for (index, job) in chunk.iter().enumerate() {
                let entry = SendMessageBatchRequestEntry::builder().id(index.to_string());
                entries.push(entry.message_body(serde_json::to_string(job)?).build()?);
            }
            self.send_entries(entries).await?;
        }
        Ok(())
    }

    async fn send_entries(&self, mut entries: Vec<SendMessageBatchRequestEntry>) -> Result<()> {
        let mut pauses = crate::resend_pauses();
        loop {
            let call = self.client.send_message_batch().queue_url(&self.url);
            let failed = call.set_entries(Some(entries.clone())).send().await?.failed;
            let Some(first) = failed.first() else { return Ok(()) };
            let pause =
                pauses.next().with_context(|| format!("SQS refused a job: {}", first.code))?;
            entries.retain(|entry| failed.iter().any(|failure| failure.id == entry.id));
            tokio::time::sleep(pause).await;
        }
    }
}
