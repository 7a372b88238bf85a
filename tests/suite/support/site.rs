use clap::Parser;
use jsonwebtoken::{EncodingKey, Header};
use serde_json::{Value, json};
use teahouse::local::{DEVELOPMENT_SECRET, Options, Stack};

use super::Caller;

/// Noon, so that no test meets midnight by chance.
const START: &str = "2030-06-10T12:00:00Z";

pub struct Site {
    pub anonymous: Caller,
    pub stack: Option<Stack>,
}

pub fn hs256(secret: &str, claims: Value) -> String {
    let key = EncodingKey::from_secret(secret.as_bytes()).unwrap();
    jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap()
}

impl Site {
    /// An empty site whose schedules fire only when told to.
    pub async fn start() -> Self {
        Self::with(|_| {}).await
    }

    pub async fn with(adjust: impl FnOnce(&mut Options)) -> Self {
        let arguments =
            ["local", "--port", "0", "--manual-schedules", "--jwt-secret", DEVELOPMENT_SECRET];
        let mut options = Options::parse_from(arguments);
        adjust(&mut options);
        let keep_clock = options.demo;
        let stack = Stack::start(options).await.unwrap();
        let site = Self::at(&stack.url().origin().ascii_serialization());
        if !keep_clock {
            site.set_clock(START).await;
        }
        Self { stack: Some(stack), ..site }
    }

    /// A stack that runs elsewhere.
    pub fn at(url: &str) -> Self {
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        Self { anonymous: Caller { http, url: url.to_owned(), token: None }, stack: None }
    }

    pub fn url(&self) -> &str {
        &self.anonymous.url
    }

    pub fn bearing(&self, token: &str) -> Caller {
        Caller { token: Some(token.to_owned()), ..self.anonymous.clone() }
    }

    pub fn with_roles(&self, user: &str, roles: &[&str]) -> Caller {
        let expires = jiff::Timestamp::now().as_second() + 3_600;
        self.bearing(&hs256(
            DEVELOPMENT_SECRET,
            json!({ "sub": user, "exp": expires, "roles": roles }),
        ))
    }

    pub fn user(&self, user: &str) -> Caller {
        self.with_roles(user, &[])
    }

    pub fn operator(&self) -> Caller {
        self.with_roles("operator", &["operator"])
    }

    pub fn service(&self) -> Caller {
        self.with_roles("host", &["service"])
    }

    pub async fn add_section(&self, id: &str) {
        self.operator()
            .put_json(&format!("/v1/admin/sections/{id}"), json!({ "name": id }))
            .await
            .ok();
    }

    /// Imports records that must all be accepted.
    pub async fn import(&self, records: impl IntoIterator<Item = Value>) {
        for records in Vec::from_iter(records).chunks(100) {
            let report =
                self.service().post("/v1/import", json!({ "records": records })).await.ok();
            assert!(!report.to_string().contains("refused"), "{report}");
        }
    }

    /// Fails on dead letters.
    pub async fn drain(&self) {
        self.control("/_local/drain").await;
    }

    pub async fn rank(&self) {
        self.control("/_local/run/score-aggregate").await;
    }

    pub async fn settle(&self) {
        self.control("/_local/run/daily-points").await;
    }

    async fn control(&self, path: &str) {
        let answer = self.anonymous.post(path, json!({})).await.ok();
        assert_eq!(
            answer["dead_letters"],
            0,
            "{}",
            self.anonymous.get("/_local/dead-letters").await.ok()
        );
    }

    pub async fn set_clock(&self, now: &str) {
        self.anonymous.put_json("/_local/clock", json!({ "now": now })).await.ok();
    }

    /// What `work` and everything that it sets off use.
    pub async fn metered(&self, work: impl Future) -> Value {
        self.drain().await;
        self.anonymous.delete("/_local/meter").await.ok();
        work.await;
        self.drain().await;
        self.anonymous.get("/_local/meter").await.ok()
    }
}
