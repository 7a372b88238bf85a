//! Whole objects in one of the stack's S3 buckets.

use anyhow::Result;
use aws_config::SdkConfig;
use aws_sdk_s3::Client;
use futures::FutureExt;

#[derive(Debug, Clone)]
pub struct Bucket {
    client: Client,
    name: String,
}

impl Bucket {
    pub(crate) fn new(sdk: &SdkConfig, name: &str) -> Self {
        Self { client: Client::new(sdk), name: name.to_owned() }
    }

    pub async fn put(&self, key: &str, content: Vec<u8>) -> Result<()> {
        self.client
            .put_object()
            .bucket(&self.name)
            .key(key)
            .body(content.into())
            .send()
            .boxed()
            .await?;
        Ok(())
    }

    /// The keys and sizes of up to `limit` objects under `prefix`, in the order of their keys.
    pub async fn list(
        &self,
        prefix: &str,
        after: Option<&str>,
        limit: u8,
    ) -> Result<Vec<(String, i64)>> {
        let request = self.client.list_objects_v2().bucket(&self.name).prefix(prefix);
        let request = request.set_start_after(after.map(str::to_owned)).max_keys(limit.into());
        let objects = request.send().boxed().await?.contents.unwrap_or_default();
        Ok(objects.into_iter().filter_map(|object| object.key.zip(object.size)).collect())
    }

    pub async fn get(&self, key: &str) -> Result<Vec<u8>> {
        let object = self.client.get_object().bucket(&self.name).key(key).send().boxed().await?;
        Ok(object.body.collect().await?.to_vec())
    }
}
