//! One of the stack's secrets in Secrets Manager.

use anyhow::{Context, Result};
use aws_config::SdkConfig;
use aws_sdk_secretsmanager::Client;
use futures::FutureExt;

#[derive(Debug, Clone)]
pub struct Secret {
    client: Client,
    arn: String,
}

impl Secret {
    pub(crate) fn new(sdk: &SdkConfig, arn: &str) -> Self {
        Self { client: Client::new(sdk), arn: arn.to_owned() }
    }

    pub async fn read(&self) -> Result<String> {
        let output = self.client.get_secret_value().secret_id(&self.arn).send().boxed().await?;
        output.secret_string.context("the secret is not text")
    }
}
