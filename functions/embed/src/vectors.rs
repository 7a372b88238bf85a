//! The encoder in use: loaded from S3 when a text first needs it, and run on many texts at once.

use std::{collections::HashSet, sync::Arc};

use anyhow::{Context, Result};
use quick_cache::unsync::Cache;
use teahouse_domain::{Fingerprint, ModelId, semantics::EncoderParts};
use teahouse_encoder::{Encoded, Encoder};
use teahouse_runtime::Bucket;
use tokio::{
    sync::Mutex,
    task::{spawn_blocking, yield_now},
};

/// Caching saves encoding a popular post, or a topic's example, again for each batch.
const REMEMBERED_TEXTS: usize = 20_000;

/// Keeps the encoder until the settings name another.
pub struct EncoderCache {
    bucket: Bucket,
    kept: Mutex<Option<Arc<Vectors>>>,
}

impl EncoderCache {
    pub fn new(bucket: Bucket) -> Self {
        Self { bucket, kept: Mutex::default() }
    }

    pub async fn vectors_of(&self, parts: Option<EncoderParts>) -> Option<Arc<Vectors>> {
        let mut kept = self.kept.lock().await;
        if kept.as_ref().map(|it| &it.parts) != parts.as_ref() {
            *kept = parts.map(|parts| {
                Arc::new(Vectors {
                    encoder: parts.id(),
                    parts,
                    bucket: self.bucket.clone(),
                    waiting: Mutex::default(),
                    state: Mutex::new(State { loaded: None, known: Cache::new(REMEMBERED_TEXTS) }),
                })
            });
        }
        kept.clone()
    }
}

pub struct Vectors {
    pub encoder: ModelId,
    parts: EncoderParts,
    bucket: Bucket,
    waiting: Mutex<HashSet<String>>,
    state: Mutex<State>,
}

struct State {
    loaded: Option<Arc<Encoder>>,
    known: Cache<Fingerprint, Encoded>,
}

impl Vectors {
    /// Encodes a text. The caller that gets the encoder first runs it on every text that is waiting.
    pub async fn of(&self, text: &str) -> Result<Encoded> {
        let text = Encoder::needed(text);
        let name_of = |text: &str| Fingerprint::of(&[text]);
        self.waiting.lock().await.insert(text.to_owned());
        yield_now().await;
        let mut state = self.state.lock().await;
        let mut waiting = self.waiting.lock().await;
        waiting.remove(text);
        if let Some(encoded) = state.known.get(&name_of(text)) {
            return Ok(encoded.clone());
        }
        let others = waiting.drain().filter(|it| !state.known.contains_key(&name_of(it)));
        let texts = Vec::from_iter(others.chain([text.to_owned()]));
        drop(waiting);
        let encoder = match &state.loaded {
            Some(encoder) => encoder.clone(),
            None => self
                .load()
                .await
                .with_context(|| format!("loading the encoder {}", self.encoder))?,
        };
        state.loaded = Some(encoder.clone());
        let names = Vec::from_iter(texts.iter().map(|it| name_of(it)));
        let encoded = spawn_blocking(move || encoder.encode(&texts)).await??;
        let own = encoded.last().cloned().context("a text was not encoded");
        names.into_iter().zip(encoded).for_each(|(name, it)| state.known.insert(name, it));
        own
    }

    async fn load(&self) -> Result<Arc<Encoder>> {
        let mut file = Vec::new();
        for part in &self.parts.0 {
            file.extend(self.bucket.get(&EncoderParts::object_key(part)).await?);
        }
        Ok(Arc::new(spawn_blocking(move || Encoder::load(&file)).await??))
    }
}
