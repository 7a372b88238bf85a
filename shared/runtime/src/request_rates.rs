//! Detects keys that are requested so often that they must be cached. The rest can be read fresh.

use std::hash::Hash;

use jiff::Timestamp;

use crate::{Freshness, ShortCache, cache::MAX_AGE};

/// This many in one cache lifetime, at one instance, is more than one user's clicking.
const BUSY_REQUESTS: u32 = 30;
const WATCHED_KEYS: usize = 2_000;

#[derive(Clone)]
struct Period {
    began: Timestamp,
    requests: u32,
    began_busy: bool,
}

pub struct RequestRates<K>(ShortCache<K, Period>);

impl<K: Eq + Hash> Default for RequestRates<K> {
    fn default() -> Self {
        Self(ShortCache::new(WATCHED_KEYS))
    }
}

impl<K: Eq + Hash> RequestRates<K> {
    /// Counts a request for `key`, and says whether that is busy.
    pub fn is_busy(&self, key: K, now: Timestamp) -> bool {
        let age = |period: &Period| now.duration_since(period.began).abs();
        let period = match self.0.get(&key, Freshness::any(now)) {
            Some(it) if age(&it) < MAX_AGE => Period { requests: it.requests + 1, ..it },
            last => {
                let is_recent = |it: &Period| age(it) < MAX_AGE + MAX_AGE;
                let began_busy =
                    last.filter(is_recent).is_some_and(|it| it.requests > BUSY_REQUESTS);
                Period { began: now, requests: 1, began_busy }
            }
        };
        let is_busy = period.began_busy || period.requests > BUSY_REQUESTS;
        self.0.put(key, period, now);
        is_busy
    }
}
