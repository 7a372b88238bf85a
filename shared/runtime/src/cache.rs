//! What one function instance remembers for a few seconds.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{SignedDuration, Timestamp};

/// With a second for an eventual read and one in a CDN, a change reaches every reader within five.
pub(crate) const MAX_AGE: SignedDuration = SignedDuration::from_secs(3);

/// How old a cached value may be. A bare time stands for the usual three seconds before it.
#[derive(Debug, Clone, Copy)]
pub struct Freshness {
    now: Timestamp,
    max_age: SignedDuration,
}

impl Freshness {
    /// Nothing cached will do, but what is read is kept for others.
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

/// Ages are by the stack's clock, which a cache library would not read.
pub struct ShortCache<K, V> {
    capacity: usize,
    weigh: fn(&V) -> usize,
    held: Mutex<Held<K, V>>,
}

struct Held<K, V> {
    entries: HashMap<K, (Timestamp, V)>,
    weight: usize,
}

impl<K: Eq + Hash, V: Clone> ShortCache<K, V> {
    pub fn new(entries: usize) -> Self {
        Self::weighed(entries, |_| 1)
    }

    /// For values whose sizes differ widely.
    pub fn weighed(capacity: usize, weigh: fn(&V) -> usize) -> Self {
        Self { capacity, weigh, held: Mutex::new(Held { entries: HashMap::new(), weight: 0 }) }
    }

    fn held(&self) -> MutexGuard<'_, Held<K, V>> {
        self.held.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &K, wanted: impl Into<Freshness>) -> Option<V> {
        let (Freshness { now, max_age }, held) = (wanted.into(), self.held());
        let (read_at, value) = held.entries.get(key)?;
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

    /// `read_at` is from before the read began. A full cache starts over.
    pub fn put(&self, key: K, value: V, read_at: Timestamp) {
        let (weight, mut held) = ((self.weigh)(&value), self.held());
        held.weight -= held.entries.remove(&key).map_or(0, |(_, old)| (self.weigh)(&old));
        if held.weight + weight > self.capacity {
            held.entries.clear();
            held.weight = 0;
        }
        held.entries.insert(key, (read_at, value));
        held.weight += weight;
    }
}

impl<K: Eq + Hash + Clone, V: Clone> ShortCache<K, Option<V>> {
    /// What is not cached comes from one call of `load`. Absence is cached too.
    pub async fn get_many<E, F: Future<Output = Result<HashMap<K, V>, E>>>(
        &self,
        keys: &[K],
        wanted: impl Into<Freshness>,
        load: impl FnOnce(Vec<K>) -> F,
    ) -> Result<HashMap<K, V>, E> {
        let (wanted, mut found, mut missing) = (wanted.into(), HashMap::new(), Vec::new());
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
