//! Invokes a function: in this process, or through `cargo lambda watch`.

use std::{
    collections::{BTreeMap, HashMap},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use aws_config::{
    BehaviorVersion, Region, SdkConfig, retry::RetryConfig,
    stalled_stream_protection::StalledStreamProtectionConfig,
};
use aws_sdk_dynamodb::config::{Credentials, SharedCredentialsProvider};
use parking_lot::RwLock;
use serde::Deserialize;
use serde_json::Value;
use teahouse_runtime::{CLOCK_FILE_VARIABLE, Clock, Host, MetricSink};
use tokio::task::JoinSet;

use super::{
    Cloud, REGION, clock::CLOCK_FILE, connector::Connector, data::DataFolder, watch::Watcher,
    wiring::Wiring,
};
use crate::functions::{self, Handler};

pub enum Lambda {
    InProcess(RwLock<HashMap<String, Handler>>),
    Watched(Watcher),
}

/// Points a function in another process at this stack. The access key names its role.
pub fn process_environment(
    key: &str,
    endpoint: &str,
    data: &DataFolder,
) -> BTreeMap<String, String> {
    let variables = [
        ("AWS_ACCESS_KEY_ID", key),
        ("AWS_SECRET_ACCESS_KEY", "local"),
        ("AWS_REGION", REGION),
        ("AWS_ENDPOINT_URL", endpoint),
        ("AWS_EC2_METADATA_DISABLED", "true"),
        (CLOCK_FILE_VARIABLE, &data.file(CLOCK_FILE).display().to_string()),
    ];
    variables.map(|(name, value)| (name.to_owned(), value.to_owned())).into()
}

impl Lambda {
    pub fn in_process(
        wiring: &Wiring,
        endpoint: &str,
        connector: &Connector,
        clock: &Clock,
        metrics: &MetricSink,
    ) -> Result<Self> {
        // This is built by hand, so that the user's own AWS configuration is never read.
        let shared = SdkConfig::builder()
            .behavior_version(BehaviorVersion::latest())
            .region(Region::from_static(REGION))
            .endpoint_url(endpoint)
            // These are the retries that the SDK gives DynamoDB on Lambda.
            .retry_config(
                RetryConfig::standard()
                    .with_max_attempts(4)
                    .with_initial_backoff(Duration::from_millis(25)),
            )
            .stalled_stream_protection(StalledStreamProtectionConfig::disabled())
            .http_client(connector.http_client())
            .build();
        let mut handlers = HashMap::new();
        for (name, function) in &wiring.functions {
            let key = SharedCredentialsProvider::new(Credentials::new(
                name, "local", None, None, "local",
            ));
            let sdk = shared.to_builder().credentials_provider(key).build();
            let host = Host {
                variables: function.variables.clone(),
                sdk,
                clock: clock.clone(),
                metric_sink: metrics.clone(),
            };
            handlers.insert(name.clone(), functions::start(name, &host)?);
        }
        Ok(Self::InProcess(RwLock::new(handlers)))
    }
}

impl Cloud {
    /// Invokes a function. It fails if the function cannot be reached, returns an error or panics.
    pub async fn invoke(&self, function: &str, payload: String) -> Result<Value> {
        let _steady_clock = self.clock.lock_offset().await;
        self.invoke_within_invocation(function, payload).await
    }

    /// The caller already holds the clock's lock, and taking it again could deadlock.
    pub async fn invoke_within_invocation(&self, function: &str, payload: String) -> Result<Value> {
        self.meter.invoked(function);
        let is_broken = self.broken_function.lock().as_deref() == Some(function);
        ensure!(!is_broken, "a test has broken `{function}`");
        match &self.lambda {
            Lambda::InProcess(handlers) => {
                let invocation = handlers.read().get(function).map(|handler| handler(payload));
                // The `JoinSet` aborts its task if this future is dropped.
                let mut task = JoinSet::new();
                task.spawn(invocation.with_context(|| format!("no function `{function}`"))?);
                task.join_next().await.context("the invocation is lost")??
            }
            Lambda::Watched(watcher) => watcher.invoke(function, payload).await,
        }
    }

    /// Delivers a batch, and returns the identifiers that it reports as failed, or `None` if it
    /// failed as a whole.
    pub async fn invoke_with_batch(
        &self,
        function: &str,
        records: &[Value],
    ) -> Option<Vec<String>> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Report {
            batch_item_failures: Vec<Failure>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Failure {
            item_identifier: String,
        }
        let response =
            self.invoke(function, serde_json::json!({ "Records": records }).to_string()).await;
        match response.and_then(|response| Ok(Report::deserialize(response)?)) {
            Ok(report) => {
                Some(report.batch_item_failures.into_iter().map(|it| it.item_identifier).collect())
            }
            Err(error) => {
                tracing::error!(function, error = format!("{error:#}"), "invocation failed");
                None
            }
        }
    }
}
