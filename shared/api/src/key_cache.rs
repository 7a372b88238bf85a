//! Keys that come from another service: fetched when first needed, and then from time to time.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use tokio::sync::Mutex;

use crate::{Problem, Result};

/// Neither forged tokens nor a service that is down can cause fetches more often than this.
const REFETCH_AFTER: SignedDuration = SignedDuration::from_mins(1);
/// The same limit, for requests that cannot be answered without a fetch.
const RETRY_AFTER: SignedDuration = SignedDuration::from_secs(1);

pub struct KeyCache<T> {
    /// A withdrawn key stops working after this long.
    max_age: SignedDuration,
    state: Mutex<State<T>>,
}

struct State<T> {
    fetched: Option<(Timestamp, Arc<T>)>,
    attempted_at: Option<Timestamp>,
}

impl<T> KeyCache<T> {
    pub fn new(max_age: SignedDuration) -> Self {
        Self { max_age, state: Mutex::new(State { fetched: None, attempted_at: None }) }
    }

    /// Returns the keys. It runs `fetch` if they are old, or if `suffice` says that one is missing.
    /// While fetches fail, old keys that suffice are still used.
    pub async fn get(
        &self,
        now: Timestamp,
        suffice: impl Fn(&T) -> bool,
        fetch: impl Future<Output = anyhow::Result<T>>,
    ) -> Result<Arc<T>> {
        let is_within = |time: Timestamp, period| now.duration_since(time).abs() < period;
        let mut state = self.state.lock().await;
        let mut fallback = None;
        if let Some((fetched_at, keys)) = &state.fetched {
            fallback = suffice(keys).then(|| keys.clone());
            let max_age = if fallback.is_some() { self.max_age } else { REFETCH_AFTER };
            if is_within(*fetched_at, max_age) {
                return Ok(keys.clone());
            }
        }
        let pause = if fallback.is_some() { REFETCH_AFTER } else { RETRY_AFTER };
        if state.attempted_at.is_some_and(|time| is_within(time, pause)) {
            return fallback
                .ok_or_else(|| Problem::unavailable("keys could not be fetched a moment ago"));
        }
        state.attempted_at = Some(now);
        let cause = match fetch.await {
            Ok(keys) => return Ok(state.fetched.insert((now, Arc::new(keys))).1.clone()),
            Err(error) => format!("{error:#}"),
        };
        let keys = fallback.ok_or_else(|| Problem::unavailable(&cause))?;
        tracing::warn!(error = cause, "keys not refreshed; the last ones serve");
        Ok(keys)
    }
}
