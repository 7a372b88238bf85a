//! What one function instance remembers for a few seconds.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::{SignedDuration, Timestamp};

/// With a second for an eventual read, a change still reaches every reader within five.
const MAX_AGE: SignedDuration = SignedDuration::from_secs(3);

/// Ages are by the stack's clock, which a cache library would not read.
pub struct ShortCache<K, V> {
    capacity: usize,
    entries: Mutex<HashMap<K, (Timestamp, V)>>,
}

impl<K: Eq + Hash, V: Clone> ShortCache<K, V> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: Mutex::default() }
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<K, (Timestamp, V)>> {
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn get(&self, key: &K, now: Timestamp) -> Option<V> {
        let entries = self.entries();
        let (read_at, value) = entries.get(key)?;
        (now.duration_since(*read_at).abs() < MAX_AGE).then(|| value.clone())
    }

    pub async fn get_or_load<E>(
        &self,
        key: &K,
        now: Timestamp,
        load: impl Future<Output = Result<V, E>>,
    ) -> Result<V, E>
    where
        K: Clone,
    {
        if let Some(value) = self.get(key, now) {
            return Ok(value);
        }
        load.await.inspect(|value| self.put(key.clone(), value.clone(), now))
    }

    /// `read_at` is from before the read began. A full cache starts over.
    pub fn put(&self, key: K, value: V, read_at: Timestamp) {
        let mut entries = self.entries();
        if entries.len() >= self.capacity {
            entries.clear();
        }
        entries.insert(key, (read_at, value));
    }
}

impl<K: Eq + Hash + Clone, V: Clone> ShortCache<K, Option<V>> {
    /// What is not cached comes from one call of `load`. Absence is cached too.
    pub async fn get_many<E, F: Future<Output = Result<HashMap<K, V>, E>>>(
        &self,
        keys: &[K],
        now: Timestamp,
        load: impl FnOnce(Vec<K>) -> F,
    ) -> Result<HashMap<K, V>, E> {
        let (mut found, mut missing) = (HashMap::new(), Vec::new());
        for key in keys {
            match self.get(key, now) {
                Some(cached) => found.extend(cached.map(|value| (key.clone(), value))),
                None => missing.push(key.clone()),
            }
        }
        let loaded = load(missing.clone()).await?;
        for key in missing {
            let value = loaded.get(&key).cloned();
            self.put(key, value, now);
        }
        found.extend(loaded);
        Ok(found)
    }
}
