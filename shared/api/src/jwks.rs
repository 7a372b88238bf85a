//! An identity provider's public keys, fetched when first needed.

use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use jsonwebtoken::{DecodingKey, jwk::Jwk};
use reqwest::{Client, Url, redirect};
use serde::Deserialize;
use tokio::sync::Mutex;

use crate::{Problem, Result};

/// A withdrawn key stops working after this long.
const KEEP_FOR: Duration = Duration::from_secs(3_600);
/// Made-up key IDs cannot cause more fetches than this.
const REFETCH_AFTER: Duration = Duration::from_secs(60);
const RETRY_AFTER: Duration = Duration::from_secs(1);

pub struct KeySet {
    url: Url,
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    keys: Vec<(Option<String>, DecodingKey)>,
    fetched: Option<Instant>,
    attempted: Option<Instant>,
}

impl Cache {
    fn key(&self, id: Option<&str>) -> Option<DecodingKey> {
        self.keys.iter().find(|(key_id, _)| key_id.as_deref() == id).map(|(_, key)| key.clone())
    }
}

fn within(moment: Option<Instant>, period: Duration) -> bool {
    moment.is_some_and(|moment| moment.elapsed() < period)
}

impl KeySet {
    pub fn at(url: &str) -> anyhow::Result<Self> {
        let url: Url = url.parse().context("the JWKS URL is not a URL")?;
        let loopback = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
        ensure!(url.scheme() == "https" || loopback, "the JWKS URL must use https");
        Ok(Self { url, cache: Mutex::default() })
    }

    pub async fn find(&self, id: Option<&str>) -> Result<Option<DecodingKey>> {
        let mut cache = self.cache.lock().await;
        let known = cache.key(id).filter(|_| within(cache.fetched, KEEP_FOR));
        if known.is_some() || within(cache.fetched, REFETCH_AFTER) {
            return Ok(known);
        }
        if within(cache.attempted, RETRY_AFTER) {
            return Err(Problem::unavailable("the key set could not be fetched a moment ago"));
        }
        cache.attempted = Some(Instant::now());
        let keys = self.fetch().await;
        cache.keys = keys.map_err(|error| Problem::unavailable(format!("key set: {error:#}")))?;
        cache.fetched = Some(Instant::now());
        Ok(cache.key(id))
    }

    async fn fetch(&self) -> anyhow::Result<Vec<(Option<String>, DecodingKey)>> {
        #[derive(Deserialize)]
        struct Document {
            keys: Vec<serde_json::Value>,
        }
        let client =
            Client::builder().timeout(Duration::from_secs(3)).redirect(redirect::Policy::none());
        let response = client.build()?.get(self.url.clone()).send().await?;
        let document: Document = response.error_for_status()?.json().await?;
        // A set may also hold keys of kinds that we have no use for.
        let usable = document.keys.into_iter().filter_map(|key| {
            let key: Jwk = serde_json::from_value(key).ok()?;
            Some((key.common.key_id.clone(), DecodingKey::from_jwk(&key).ok()?))
        });
        Ok(usable.collect())
    }
}
