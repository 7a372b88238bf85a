//! Tells the last of several jobs that run side by side that it is the last.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::TraceId,
    time::{days, shifted},
};

use crate::{
    Result, Store,
    edit::Edit,
    item::number,
    keys::{self, EXPIRES_AT},
};

const DONE: &str = "done";

/// One job's part in a round of `size` jobs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Leg {
    pub round: TraceId,
    pub index: usize,
    pub size: usize,
}

impl Store {
    /// Whether every job of the round has now been here. A job may come more than once.
    pub async fn finish_leg(&self, leg: &Leg, now: Timestamp) -> Result<bool> {
        if leg.size == 1 {
            return Ok(true);
        }
        let edit = Edit::of("round")
            .add_to_set(DONE, leg.index.to_string())
            .set(EXPIRES_AT, number(shifted(now, days(1)).as_second()));
        let row = self.apply_and_read(&keys::round(&leg.round), edit).await?;
        Ok(row.get(DONE).and_then(|done| done.as_ss().ok()).map(Vec::len) == Some(leg.size))
    }
}
