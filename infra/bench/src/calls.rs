//! Requests that are never retried, and their times.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::Value;
use teahouse_client::http_client;
use url::Url;

pub struct Server {
    http: reqwest::Client,
    base: Url,
}

impl Server {
    pub fn at(base: &Url) -> Result<Self> {
        Ok(Self { http: http_client(base)?.build()?, base: base.clone() })
    }

    /// A client that opens a new connection for each request.
    pub fn reconnecting(base: &Url) -> Result<Self> {
        Ok(Self { http: http_client(base)?.pool_max_idle_per_host(0).build()?, base: base.clone() })
    }

    pub async fn get(&self, path: &str) -> Result<Value> {
        self.call(Method::GET, path, None, None).await
    }

    pub async fn call(
        &self,
        method: Method,
        path: &str,
        token: Option<&str>,
        body: Option<Value>,
    ) -> Result<Value> {
        let request = self.http.request(method, self.base.join(path)?);
        let request = token.into_iter().fold(request, |request, token| request.bearer_auth(token));
        let response = body.iter().fold(request, |request, body| request.json(body)).send().await?;
        let status = response.status();
        let text = response.text().await?;
        ensure!(status.is_success(), "{path} answered {status}: {text}");
        Ok(if text.is_empty() { Value::Null } else { serde_json::from_str(&text)? })
    }
}

pub fn text_at(object: &Value, pointer: &str) -> Result<String> {
    let text = object.pointer(pointer).and_then(Value::as_str);
    text.map(str::to_owned).with_context(|| format!("the answer has no {pointer}"))
}

pub fn list_at<'a>(object: &'a Value, pointer: &str) -> Result<&'a Vec<Value>> {
    let list = object.pointer(pointer).and_then(Value::as_array);
    list.with_context(|| format!("the answer has no {pointer}"))
}

/// A text that is about as long as a usual comment.
pub fn comment_text(nth: usize) -> String {
    format!(
        "Comment {nth}: I was **there** when it happened, and the reports so far leave a lot out. \
         现场的情况比报道的复杂。"
    )
}

#[derive(Default)]
pub struct Stopwatch(Vec<f64>);

impl Stopwatch {
    pub async fn time<T>(&mut self, request: impl Future<Output = Result<T>>) -> Result<T> {
        let began = Instant::now();
        let answer = request.await?;
        self.add(began.elapsed());
        Ok(answer)
    }

    pub fn add(&mut self, time: Duration) {
        self.0.push(time.as_secs_f64() * 1e3);
    }

    pub fn median_ms(mut self) -> f64 {
        self.percentile_ms(50)
    }

    pub fn percentile_ms(&mut self, percent: usize) -> f64 {
        self.0.sort_by(f64::total_cmp);
        self.0.get(self.0.len() * percent / 100).copied().unwrap_or(f64::NAN)
    }
}
