//! An identity provider's public keys, fetched when first needed.

use std::{collections::HashMap, time::Duration};

use anyhow::{Context, ensure};
use jiff::{SignedDuration, Timestamp};
use jsonwebtoken::{DecodingKey, jwk::Jwk};
use reqwest::{Client, Url, redirect};
use serde::Deserialize;

use crate::{Result, key_cache::KeyCache};

const MAX_AGE: SignedDuration = SignedDuration::from_hours(1);

/// Public keys by their IDs.
type Keys = HashMap<Option<String>, DecodingKey>;

pub struct KeySet {
    url: Url,
    cache: KeyCache<Keys>,
}

impl KeySet {
    pub fn at(url: &str) -> anyhow::Result<Self> {
        let url: Url = url.parse().context("the JWKS URL is not a URL")?;
        let loopback = matches!(url.host_str(), Some("127.0.0.1" | "localhost" | "[::1]"));
        ensure!(url.scheme() == "https" || loopback, "the JWKS URL must use https");
        Ok(Self { url, cache: KeyCache::new(MAX_AGE) })
    }

    pub async fn find(&self, id: &Option<String>, now: Timestamp) -> Result<Option<DecodingKey>> {
        let fetch = async { self.fetch().await.context("key set") };
        let keys = self.cache.get(now, |keys| keys.contains_key(id), fetch).await?;
        Ok(keys.get(id).cloned())
    }

    async fn fetch(&self) -> anyhow::Result<Keys> {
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
