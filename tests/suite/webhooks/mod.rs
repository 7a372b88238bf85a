//! Events for the host, on the bus and at a receiver that each test starts on loopback.

mod delivery;
mod events;

use std::sync::{Arc, Mutex};

use axum::http::{HeaderMap, StatusCode, Uri};
use serde_json::{Value, json};

use crate::support::Site;

#[derive(Clone)]
struct Received {
    uri: Uri,
    headers: HeaderMap,
    body: String,
}

impl Received {
    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }
}

struct Receiver {
    url: String,
    received: Arc<Mutex<Vec<Received>>>,
    answer: Arc<Mutex<(u16, &'static str)>>,
}

impl Receiver {
    async fn start() -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url =
            format!("http://localhost:{}/hook?token=t", listener.local_addr().unwrap().port());
        let receiver = Self {
            url,
            received: Arc::default(),
            answer: Arc::new(Mutex::new((200, r#"{"errcode":0}"#))),
        };
        let (received, answer) = (receiver.received.clone(), receiver.answer.clone());
        let take = async move |uri: Uri, headers: HeaderMap, body: String| {
            received.lock().unwrap().push(Received { uri, headers, body });
            let (status, body) = *answer.lock().unwrap();
            (StatusCode::from_u16(status).unwrap(), [("location", "/elsewhere")], body)
        };
        tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(take)).await });
        receiver
    }

    async fn register(&self, site: &Site, name: &str, mut settings: Value) -> Value {
        settings["url"] = json!(self.url);
        let hook =
            site.operator().put_json(&format!("/v1/admin/webhooks/{name}"), settings).await.ok();
        site.catch_up().await;
        hook
    }

    fn answer(&self, status: u16, body: &'static str) {
        *self.answer.lock().unwrap() = (status, body);
    }

    fn take(&self) -> Vec<Received> {
        std::mem::take(&mut self.received.lock().unwrap())
    }
}
