//! Lets parallel jobs find out which of them finishes last.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{TraceId, days, shifted};

use crate::{
    Edit, Result, Store,
    keys::{self, EXPIRES_AT},
    number,
};

const DONE: &str = "done";

/// One job's part in a round of `size` jobs.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RoundPart {
    pub round: TraceId,
    pub index: usize,
    pub size: usize,
}

impl Store {
    /// Marks a job as done, and returns whether the whole round is. Repeats are harmless.
    pub async fn finish_part(&self, part: &RoundPart, now: Timestamp) -> Result<bool> {
        if part.size == 1 {
            return Ok(true);
        }
        let edit = Edit::of("round")
            .add_to_set(DONE, part.index.to_string())
            .set(EXPIRES_AT, number(shifted(now, days(1)).as_second()));
        let row = self.apply_and_read(&keys::round(&part.round), edit).await?;
        Ok(row.get(DONE).and_then(|done| done.as_ss().ok()).map(Vec::len) == Some(part.size))
    }
}
