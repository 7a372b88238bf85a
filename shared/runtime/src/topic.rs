//! Sends messages for operators to an SNS topic.

use anyhow::Result;
use aws_config::SdkConfig;
use aws_sdk_sns::{Client, types::MessageAttributeValue};
use futures::FutureExt;
use serde_json::Value;

pub struct Topic {
    client: Client,
    arn: String,
}

impl Topic {
    pub(crate) fn new(sdk: &SdkConfig, arn: &str) -> Self {
        Self { client: Client::new(sdk), arn: arn.to_owned() }
    }

    /// Publishes a message. Subscriptions can filter on `kind`.
    pub async fn publish(&self, kind: &str, subject: &str, message: &Value) -> Result<()> {
        let kind =
            MessageAttributeValue::builder().data_type("String").string_value(kind).build()?;
        let call = self.client.publish().topic_arn(&self.arn).subject(subject);
        call.message(format!("{message:#}"))
            .message_attributes("kind", kind)
            .send()
            .boxed()
            .await?;
        Ok(())
    }
}
