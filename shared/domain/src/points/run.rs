//! Runs: long jobs that go through the users who earned points on a day, in parallel shards.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;
use utoipa::ToSchema;

use super::{Outcome, Period, RuleChanges};
use crate::{Day, TraceId, UserId};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[derive(Serialize, Deserialize, ToSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum RunKind {
    Settlement,
    /// Settles what was counted after its day had ended, on any day up to the run's.
    Late,
    DryRun,
    Repair,
    /// Offers every earner to the leaderboards again.
    Recount,
    Push,
}

impl RunKind {
    pub fn name(self) -> &'static str {
        self.into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RunId {
    pub kind: RunKind,
    pub day: Day,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunState {
    /// The run starts when it falls due.
    Waiting,
    Running,
    Stopped,
    Finished,
}

/// Rules that replace a past day's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Correction {
    pub actions: RuleChanges,
    /// The latest version of the rules before it.
    pub base: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    #[serde(flatten)]
    pub id: RunId,
    /// Counts the starts. A message from an earlier attempt is dropped.
    pub attempt: u32,
    pub state: RunState,
    #[serde(rename = "legs")]
    pub shards: u16,
    /// The time that decides which runs are due after this one.
    pub as_of: Timestamp,
    pub started_at: Option<Timestamp>,
    pub finished_at: Option<Timestamp>,
    /// The operator who last started, stopped or resumed it.
    pub changed_by: Option<UserId>,
    pub correction: Option<Correction>,
    /// The boards that a recount is for.
    pub recounts: Vec<Period>,
    /// This is summed from the shards when the last one ends.
    pub outcome: Outcome,
}

impl Run {
    pub fn waiting(id: RunId, as_of: Timestamp) -> Self {
        Self {
            id,
            attempt: 0,
            state: RunState::Waiting,
            shards: 1,
            as_of,
            started_at: None,
            finished_at: None,
            changed_by: None,
            correction: None,
            recounts: Vec::new(),
            outcome: Outcome::default(),
        }
    }

    /// The first day that the run covers, or `None` if it covers all days.
    pub fn first_day(&self) -> Option<Day> {
        match self.id.kind {
            RunKind::Late => None,
            RunKind::Recount => {
                let firsts = self.recounts.iter().map(|period| period.days().map(|days| days.0));
                firsts.min().flatten()
            }
            _ => Some(self.id.day),
        }
    }

    pub fn has_started(&self) -> bool {
        self.started_at.is_some()
    }

    pub fn is_finished(&self) -> bool {
        self.state == RunState::Finished
    }

    /// Starts this run from its beginning, in place of `previous`.
    pub fn started_after(&self, previous: Option<&Self>, now: Timestamp) -> Self {
        match previous {
            // This is a retry of a start whose reply was lost.
            Some(previous) if previous.started_at == Some(now) => previous.clone(),
            _ => Self {
                attempt: previous.map_or(0, |previous| previous.attempt) + 1,
                state: RunState::Running,
                started_at: Some(now),
                finished_at: None,
                outcome: Outcome::default(),
                ..self.clone()
            },
        }
    }

    pub fn stop(&mut self, operator: &UserId) {
        if matches!(self.state, RunState::Waiting | RunState::Running) {
            (self.state, self.changed_by) = (RunState::Stopped, Some(operator.clone()));
        }
    }

    pub fn resume(&mut self, operator: &UserId, as_of: Timestamp) {
        if self.state == RunState::Stopped {
            self.state = if self.has_started() { RunState::Running } else { RunState::Waiting };
            (self.as_of, self.changed_by) = (as_of.max(self.as_of), Some(operator.clone()));
        }
    }

    pub fn finish(&mut self, attempt: u32, outcome: &Outcome, now: Timestamp) {
        if (self.state, self.attempt) == (RunState::Running, attempt) {
            (self.state, self.finished_at) = (RunState::Finished, Some(now));
            self.outcome = outcome.clone();
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Earner {
    pub user: UserId,
    pub day: Day,
}

/// The checkpoint of one shard of a run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunShard {
    pub index: u16,
    pub after: Option<Earner>,
    pub done: bool,
    pub outcome: Outcome,
    /// Identifies the worker that wrote this checkpoint, in case another did the same page.
    pub writer: Option<TraceId>,
}
