use reqwest::{Method, RequestBuilder, header::HeaderMap};
use serde_json::{Value, json};

use super::{encoded, id};

#[derive(Clone)]
pub struct Caller {
    pub(super) http: reqwest::Client,
    pub(super) url: String,
    pub token: Option<String>,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Value,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let bytes = response.bytes().await.unwrap();
        let body =
            if bytes.is_empty() { Value::Null } else { serde_json::from_slice(&bytes).unwrap() };
        Self { status, headers, body }
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        assert!((200..300).contains(&self.status), "{}: {}", self.status, self.body);
        self.body
    }

    #[track_caller]
    pub fn tag(&self) -> String {
        self.headers["etag"].to_str().unwrap().to_owned()
    }

    /// Returns the problem's `detail`.
    #[track_caller]
    pub fn refused(self, status: u16, code: &str) -> String {
        assert_eq!(
            (self.status, self.body["code"].as_str()),
            (status, Some(code)),
            "{}",
            self.body
        );
        assert_eq!(self.headers["content-type"], "application/problem+json");
        self.body["detail"].as_str().unwrap().to_owned()
    }
}

impl Caller {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.url));
        self.token.iter().fold(request, |request, token| request.bearer_auth(token))
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn get_unless(&self, path: &str, tag: &str) -> Reply {
        Reply::to(self.request(Method::GET, path).header("if-none-match", tag)).await
    }

    pub async fn delete(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::DELETE, path)).await
    }

    /// Switches a relation on.
    pub async fn put(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::PUT, path)).await
    }

    pub async fn put_json(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PUT, path).json(&body)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    pub async fn patch(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::PATCH, path).json(&body)).await
    }

    pub async fn post_with_key(&self, path: &str, key: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).header("idempotency-key", key).json(&body)).await
    }

    /// Every item of a list, page by page.
    pub async fn all(&self, path: &str) -> Vec<Value> {
        self.rest(path, None).await
    }

    pub async fn rest(&self, path: &str, mut cursor: Option<String>) -> Vec<Value> {
        let (joint, mut items) = (if path.contains('?') { '&' } else { '?' }, Vec::new());
        loop {
            let place = cursor.map(|cursor| format!("{joint}cursor={cursor}")).unwrap_or_default();
            let page = self.get(&format!("{path}{place}")).await.ok();
            items.extend(page["items"].as_array().unwrap().iter().cloned());
            cursor = page["next_cursor"].as_str().map(str::to_owned);
            if cursor.is_none() {
                return items;
            }
        }
    }

    /// Submits a post to timelines only, and returns its ID.
    pub async fn write(&self, text: &str) -> String {
        id(&self.post("/v1/posts", json!({ "text": text })).await.ok())
    }

    pub async fn write_in(&self, section: &str, text: &str) -> String {
        id(&self.post("/v1/posts", json!({ "section": section, "text": text })).await.ok())
    }

    pub async fn comment(&self, post: &str, parent: Option<&str>, text: &str) -> String {
        let body = json!({ "text": text, "parent_id": parent });
        id(&self.post(&format!("/v1/posts/{post}/comments"), body).await.ok())
    }

    pub async fn like(&self, post: &str) {
        self.put(&format!("/v1/posts/{post}/like")).await.ok();
    }

    pub async fn unlike(&self, post: &str) {
        self.delete(&format!("/v1/posts/{post}/like")).await.ok();
    }

    pub async fn follow(&self, user: &str) {
        self.put(&format!("/v1/following/{}", encoded(user))).await.ok();
    }

    pub async fn unfollow(&self, user: &str) {
        self.delete(&format!("/v1/following/{}", encoded(user))).await.ok();
    }

    /// Every ID in the timeline, and its last page.
    pub async fn timeline(&self, query: &str) -> (Vec<String>, Value) {
        let (mut found, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = self.get(&format!("/v1/timeline?{query}&cursor={cursor}")).await.ok();
            found.extend(page["items"].as_array().unwrap().iter().map(id));
            match page["next_cursor"].as_str() {
                Some(next) => cursor = next.to_owned(),
                None => return (found, page),
            }
        }
    }

    /// Every ID that has arrived, and moves `since` on.
    pub async fn poll(&self, since: &mut String, limit: usize) -> Vec<String> {
        let path = format!("/v1/timeline?limit={limit}&since={since}");
        let first = self.get(&path).await.ok();
        *since = first["next_since"].as_str().unwrap().to_owned();
        let mut items = first["items"].as_array().unwrap().clone();
        if let Some(cursor) = first["next_cursor"].as_str() {
            items.extend(self.rest(&path, Some(cursor.to_owned())).await);
        }
        items.iter().map(id).collect()
    }

    pub async fn read_post(&self, post: &str) -> Value {
        self.get(&format!("/v1/posts/{post}")).await.ok()
    }
}
