//! What the health check remembers, and the signs of life that workers leave for it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Edit, Record, Result, Store, attribute, keys, record, string};

#[derive(Debug, Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Signal {
    SelfChecked,
    RankingTicked,
    ThreadRankedLate,
}

/// When each [`Signal`] last came, and which conditions are failing.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct HealthState {
    pub self_checked: Option<Timestamp>,
    pub ranking_ticked: Option<Timestamp>,
    pub thread_ranked_late: Option<Timestamp>,
    pub failing: BTreeMap<String, Failing>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failing {
    pub since: Timestamp,
    pub is_announced: bool,
}

record!(HealthState, "health", |_: ()| keys::health());

impl Store {
    pub async fn signal(&self, signal: Signal) -> Result<()> {
        let edit = Edit::of(HealthState::TYPE).set(signal.into(), string(self.now()));
        self.apply(&keys::health(), edit).await.map(drop)
    }

    pub async fn save_failing(&self, failing: &BTreeMap<String, Failing>) -> Result<()> {
        let edit =
            Edit::of(HealthState::TYPE).set("failing", attribute(HealthState::TYPE, failing)?);
        self.apply(&keys::health(), edit).await.map(drop)
    }
}
