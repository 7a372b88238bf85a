//! `--watch`: the functions run under `cargo lambda watch`, on this stack's services.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use teahouse_client::http_client;
use tokio::net::TcpStream;
use url::Url;

use super::{data::DataFolder, lambda::process_environment, wiring::Wiring};

pub const ENVIRONMENT_FILE: &str = "lambda.env";
/// The dummy access key of every watched function.
pub const WATCHED_CALLER: &str = "watched";
/// A first invocation compiles the function, and one cut off by a reload is never answered.
const BUILD_AND_RUN: Duration = Duration::from_mins(5);

pub struct Watcher {
    url: Url,
    http: reqwest::Client,
}

impl Watcher {
    /// Writes the file for `cargo lambda watch --env-file`.
    pub fn new(url: Url, wiring: &Wiring, endpoint: &str, data: &DataFolder) -> Result<Self> {
        let mut variables = process_environment(WATCHED_CALLER, endpoint, data);
        variables.extend(wiring.functions.values().flat_map(|function| function.variables.clone()));
        let mut text = String::new();
        for (name, value) in variables.into_iter().filter(|(_, value)| !value.is_empty()) {
            ensure!(
                !value.contains(['\n', '\r', '\'', '"']),
                "--watch: {name} must hold no quote or line break"
            );
            text += &format!("{name}={value}\n");
        }
        data.replace(ENVIRONMENT_FILE, &text)?;
        Ok(Self { http: http_client(&url)?.timeout(BUILD_AND_RUN).build()?, url })
    }

    pub async fn wait_until_listening(&self) {
        let addresses = self.url.socket_addrs(|| None).unwrap_or_default();
        while TcpStream::connect(&*addresses).await.is_err() {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    pub async fn invoke(&self, function: &str, payload: String) -> Result<Value> {
        let url = self.url.join(&format!("2015-03-31/functions/{function}/invocations"))?;
        let response = self.http.post(url).body(payload).send().await;
        let response = response
            .with_context(|| format!("is `cargo lambda watch` running at {}?", self.url))?;
        ensure!(!response.headers().contains_key("x-amz-function-error"), "`{function}` failed");
        Ok(response.error_for_status()?.json().await?)
    }
}
