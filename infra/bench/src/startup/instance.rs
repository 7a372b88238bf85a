//! A function's binary, run against as much of Lambda's runtime API as it calls.

use std::{collections::BTreeMap, net::Ipv4Addr, path::Path, process::Stdio, sync::Arc};

use anyhow::{Context, Result, bail};
use axum::{
    Json, Router, extract,
    routing::{get, post},
};
use serde_json::Value;
use tokio::{
    net::TcpListener,
    process::{Child, Command},
    sync::{Mutex, mpsc},
    task::JoinSet,
};

use crate::worker::peak_kib;

const INVOCATIONS: &str = "/2018-06-01/runtime/invocation";

pub struct Instance {
    child: Child,
    payloads: mpsc::UnboundedSender<Value>,
    /// `response` or `error`, and its body.
    outcomes: mpsc::UnboundedReceiver<(String, String)>,
    _server: JoinSet<std::io::Result<()>>,
}

impl Instance {
    pub async fn start(
        binary: &Path,
        arguments: &[&str],
        variables: &BTreeMap<String, String>,
    ) -> Result<Self> {
        let (payloads, waiting) = mpsc::unbounded_channel();
        let (report, outcomes) = mpsc::unbounded_channel();
        let waiting = Arc::new(Mutex::new(waiting));
        let next = async move || {
            let headers = [
                ("lambda-runtime-aws-request-id", "1"),
                ("lambda-runtime-deadline-ms", "4102444800000"),
            ];
            (headers, Json(waiting.lock().await.recv().await))
        };
        let answer = async move |extract::Path(kind), body| drop(report.send((kind, body)));
        let routes = Router::new()
            .route(&format!("{INVOCATIONS}/next"), get(next))
            .route(&format!("{INVOCATIONS}/1/{{kind}}"), post(answer));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let mut server = JoinSet::new();

        let mut command = Command::new(binary);
        command.args(arguments).env_clear().envs(variables).envs([
            ("AWS_LAMBDA_RUNTIME_API", listener.local_addr()?.to_string().as_str()),
            ("AWS_LAMBDA_FUNCTION_NAME", "function"),
            ("AWS_LAMBDA_FUNCTION_VERSION", "1"),
            ("AWS_LAMBDA_FUNCTION_MEMORY_SIZE", "256"),
        ]);
        server.spawn(axum::serve(listener, routes).into_future());
        let child = command.stdout(Stdio::null()).kill_on_drop(true).spawn();
        let child = child.with_context(|| format!("cannot run {}", binary.display()))?;
        Ok(Self { child, payloads, outcomes, _server: server })
    }

    pub async fn invoke(&mut self, payload: &Value) -> Result<Value> {
        self.payloads.send(payload.clone())?;
        tokio::select! {
            Some((kind, body)) = self.outcomes.recv() => match kind.as_str() {
                "response" => Ok(serde_json::from_str(&body)?),
                _ => bail!("the invocation failed: {body}"),
            },
            status = self.child.wait() => bail!("the function ended with {}", status?),
        }
    }

    /// Returns the most memory that it held, in KiB.
    pub async fn stop(mut self) -> Result<Option<u32>> {
        let peak = self.child.id().and_then(peak_kib);
        self.child.kill().await?;
        Ok(peak)
    }
}
