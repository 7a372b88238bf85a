//! A cache that one function instance keeps for a few seconds.

use std::{collections::HashMap, hash::Hash};

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use quick_cache::{Weighter, unsync::Cache};

/// With a second for an eventual read and one in a CDN, a change reaches every reader within five.
pub(crate) const MAX_AGE: SignedDuration = SignedDuration::from_secs(3);

/// How old a cached value may be. A `Timestamp` converts to the usual three seconds.
#[derive(Debug, Clone, Copy)]
pub struct Freshness {
    now: Timestamp,
    max_age: SignedDuration,
}

impl Freshness {
    /// Accepts no cached value. What is read is still cached for others.
    pub fn current(now: Timestamp) -> Self {
        Self { now, max_age: SignedDuration::ZERO }
    }

    pub fn any(now: Timestamp) -> Self {
        Self { now, max_age: SignedDuration::MAX }
    }
}

impl From<Timestamp> for Freshness {
    fn from(now: Timestamp) -> Self {
        Self { now, max_age: MAX_AGE }
    }
}

/// A bounded cache whose entries age by the stack's clock, which `teahouse local` can move.
pub struct ShortCache<K, V> {
    entries: Mutex<Cache<K, (Timestamp, V), Weigh<V>>>,
}

struct Weigh<V>(fn(&V) -> usize);

impl<K, V> Weighter<K, (Timestamp, V)> for Weigh<V> {
    fn weight(&self, _: &K, (_, value): &(Timestamp, V)) -> u64 {
        // An entry that weighs nothing would never be evicted.
        (self.0)(value).max(1).try_into().unwrap_or(u64::MAX)
    }
}

impl<K: Eq + Hash, V: Clone> ShortCache<K, V> {
    pub fn new(entries: usize) -> Self {
        Self::weighed(entries, |_| 1)
    }

    /// Makes a cache for values whose sizes differ widely. `capacity` is in the units of `weigh`.
    pub fn weighed(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        let weight = capacity.try_into().unwrap_or(u64::MAX);
        Self { entries: Mutex::new(Cache::with_weighter(weight, Weigh(weigh))) }
    }

    pub fn get(&self, key: &K, wanted: impl Into<Freshness>) -> Option<V> {
        let Freshness { now, max_age } = wanted.into();
        let entries = self.entries.lock();
        let (read_at, value) = entries.get(key)?;
        (now.duration_since(*read_at).abs() < max_age).then(|| value.clone())
    }

    pub async fn get_or_load<E>(
        &self,
        key: &K,
        wanted: impl Into<Freshness>,
        load: impl Future<Output = Result<V, E>>,
    ) -> Result<V, E>
    where
        K: Clone,
    {
        let wanted = wanted.into();
        if let Some(value) = self.get(key, wanted) {
            return Ok(value);
        }
        load.await.inspect(|value| self.put(key.clone(), value.clone(), wanted.now))
    }

    /// Stores a value. `read_at` must be from before the read began.
    pub fn put(&self, key: K, value: V, read_at: Timestamp) {
        self.entries.lock().insert(key, (read_at, value));
    }
}

impl<K: Eq + Hash + Clone, V: Clone> ShortCache<K, Option<V>> {
    /// Gets many values, and loads the missing ones with one call. Absence is cached too.
    pub async fn get_many<E, F: Future<Output = Result<HashMap<K, V>, E>>>(
        &self,
        keys: &[K],
        wanted: impl Into<Freshness>,
        load: impl FnOnce(Vec<K>) -> F,
    ) -> Result<HashMap<K, V>, E> {
        let wanted = wanted.into();
        let mut found = HashMap::new();
        let mut missing = Vec::new();
        for key in keys {
            match self.get(key, wanted) {
                Some(cached) => found.extend(cached.map(|value| (key.clone(), value))),
                None => missing.push(key.clone()),
            }
        }
        let loaded = load(missing.clone()).await?;
        for key in missing {
            let value = loaded.get(&key).cloned();
            self.put(key, value, wanted.now);
        }
        found.extend(loaded);
        Ok(found)
    }
}
