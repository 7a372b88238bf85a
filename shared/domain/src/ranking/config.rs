//! Versions of a ranking configuration: which is in force, and which are waiting.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Approval, ApprovalRefusal, Baseline, Scope, Signature, Weights, WeightsEdit};

pub const MAX_WAITING: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum VersionChange {
    /// Changes some fields. It applies to the weights in force when it takes effect.
    Edit { fields: WeightsEdit },
    /// Drops the scope's own weights.
    Reset,
    /// Brings back version `number`, which had these weights and this predecessor.
    Restore { number: u64, weights: Option<Weights>, previous: u64 },
}

impl VersionChange {
    /// The change that restores `version`. `None` means version 0, the state before any change.
    pub fn restoring(version: Option<&Version>) -> Self {
        let (number, weights, previous) =
            version.map_or((0, None, 0), |it| (it.number, it.weights, it.previous));
        Self::Restore { number, weights, previous }
    }

    fn own_weights(&self, in_force: Weights) -> Option<Weights> {
        match self {
            Self::Edit { fields } => Some(fields.over(in_force)),
            Self::Reset => None,
            Self::Restore { weights, .. } => *weights,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub scope: Scope,
    /// Counts up from 1 within a scope.
    pub number: u64,
    pub change: VersionChange,
    /// `None` means the default weights. While the version is waiting, this is a forecast.
    pub weights: Option<Weights>,
    /// The version that a rollback returns to. A restored version keeps the original's, so that
    /// repeated rollbacks walk back through history and never bring back what one has undone.
    pub previous: u64,
    pub effect_at: Timestamp,
    pub note: Option<String>,
    pub approval: Approval,
    pub cancelled: Option<Signature>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = RankingStatus)]
pub enum VersionStatus {
    Active,
    Scheduled,
    NeedsApproval,
    Superseded,
    Cancelled,
}

impl Version {
    /// Whether it has taken effect, or will unless it is cancelled.
    pub fn is_released(&self) -> bool {
        !self.approval.is_needed() && self.cancelled.is_none()
    }

    fn follow(&mut self, before: Option<&Self>, default: Weights) {
        self.weights = self.change.own_weights(before.and_then(|it| it.weights).unwrap_or(default));
        self.previous = match self.change {
            VersionChange::Restore { previous, .. } => previous,
            VersionChange::Edit { .. } | VersionChange::Reset => before.map_or(0, |it| it.number),
        };
    }
}

pub struct Draft {
    pub change: VersionChange,
    /// A time in the past means now, because backdating would evade the comparison with yesterday.
    pub effect_at: Option<Timestamp>,
    pub note: Option<String>,
    pub proposed: Signature,
}

/// A scope's current version, and those that are waiting.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Config {
    pub scope: Scope,
    latest: u64,
    /// The version that was in force when this was written. A clock that is behind cannot undo it.
    current: Option<Version>,
    /// These are sorted by `effect_at`.
    waiting: Vec<Version>,
}

impl Config {
    pub fn blank(scope: Scope) -> Self {
        Self { scope, latest: 0, current: None, waiting: Vec::new() }
    }

    pub fn in_force(&self, time: Timestamp) -> Option<&Version> {
        let mut released = self.waiting.iter().filter(|version| version.is_released());
        released.rfind(|version| version.effect_at <= time).or(self.current.as_ref())
    }

    pub fn waiting(&self, now: Timestamp) -> impl Iterator<Item = &Version> {
        self.waiting.iter().filter(move |it| !it.is_released() || it.effect_at > now)
    }

    pub fn own_weights(&self, time: Timestamp) -> Option<Weights> {
        self.in_force(time)?.weights
    }

    pub fn status_of(&self, version: &Version, now: Timestamp) -> VersionStatus {
        match version {
            Version { cancelled: Some(_), .. } => VersionStatus::Cancelled,
            _ if version.approval.is_needed() => VersionStatus::NeedsApproval,
            _ if self.in_force(now).is_some_and(|it| it.number == version.number) => {
                VersionStatus::Active
            }
            _ if self.waiting(now).any(|it| it.number == version.number) => {
                VersionStatus::Scheduled
            }
            _ => VersionStatus::Superseded,
        }
    }

    fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        self.waiting(now).find(|version| version.is_released()).map(|version| version.effect_at)
    }

    /// Removes a waiting version, after putting in force those whose time has come.
    fn withdraw(&mut self, number: u64, now: Timestamp) -> Option<Version> {
        self.current = self.in_force(now).cloned();
        self.waiting = self.waiting(now).cloned().collect();
        self.waiting.extract_if(.., |version| version.number == number).next()
    }
}

/// A scope's configuration, and the site's, which it falls back on.
#[derive(Debug, Clone)]
pub struct Configs {
    pub own: Config,
    /// This is blank when `own` is the site's, which falls back on the built-in weights.
    pub site: Config,
}

impl Configs {
    pub fn default_weights(&self, time: Timestamp) -> Weights {
        self.site.own_weights(time).unwrap_or_default()
    }

    pub fn weights(&self, time: Timestamp) -> Weights {
        self.own.own_weights(time).unwrap_or_else(|| self.default_weights(time))
    }

    /// The next time at which the weights may change.
    pub fn next_change(&self, now: Timestamp) -> Option<Timestamp> {
        let inherited = self.site.next_change(now).filter(|_| self.own.own_weights(now).is_none());
        self.own.next_change(now).into_iter().chain(inherited).min()
    }

    /// Returns the new version or, for a repeat, the one that already does what `draft` asks.
    pub fn propose(&mut self, draft: &Draft, day_ago: Weights) -> Result<Version, ApprovalRefusal> {
        let now = draft.proposed.at;
        let effect_at = draft.effect_at.map_or(now, |time| time.max(now));
        if let Some(same) = self.same_as(draft, effect_at) {
            return Ok(same.clone());
        }
        let baseline = Baseline { now: self.weights(now), day_ago };
        let target = draft.change.own_weights(baseline.now);
        let undone = self.own.in_force(now).map(|version| version.previous);
        let leaps = match draft.change {
            // Undoing the last change is the remedy for a slip, and must not wait for anyone.
            VersionChange::Restore { number, .. } if Some(number) == undone => Vec::new(),
            _ => baseline.leaps_to(&target.unwrap_or_else(|| self.default_weights(effect_at))),
        };
        if (effect_at > now || !leaps.is_empty()) && self.own.waiting(now).count() >= MAX_WAITING {
            return Err(ApprovalRefusal::TooManyWaiting);
        }
        self.own.latest += 1;
        let version = Version {
            scope: self.own.scope.clone(),
            number: self.own.latest,
            change: draft.change,
            weights: None,
            previous: 0,
            effect_at,
            note: draft.note.clone(),
            approval: Approval::new(draft.proposed.clone(), leaps),
            cancelled: None,
        };
        Ok(self.file(version, now))
    }

    pub fn approve(
        &mut self,
        mut version: Version,
        by: &Signature,
    ) -> Result<Version, ApprovalRefusal> {
        if !version.approval.grant(by, version.cancelled.is_none())? {
            return Ok(version);
        }
        version.effect_at = version.effect_at.max(by.at);
        Ok(self.file(version, by.at))
    }

    pub fn cancel(
        &mut self,
        mut version: Version,
        by: &Signature,
    ) -> Result<Version, ApprovalRefusal> {
        if version.cancelled.is_none() {
            self.own.withdraw(version.number, by.at).ok_or(ApprovalRefusal::NotWaiting)?;
            version.cancelled = Some(by.clone());
            self.forecast();
        }
        Ok(version)
    }

    /// Finds a version that `draft` repeats. If a repeat made one, a rollback would undo only that.
    fn same_as(&self, draft: &Draft, effect_at: Timestamp) -> Option<&Version> {
        let now = draft.proposed.at;
        let in_force = self.own.in_force(now).filter(|version| match draft.change {
            _ if effect_at > now => false,
            VersionChange::Restore { number, .. } => {
                version.number == number || version.change == draft.change
            }
            change => change.own_weights(self.weights(now)) == version.weights,
        });
        in_force.or(self.own.waiting(now).find(|it| {
            (it.change, &it.approval.proposed.by) == (draft.change, &draft.proposed.by)
                && it.effect_at.max(now) == effect_at
        }))
    }

    /// Puts a version in force or on the waiting list, and returns it as it is then.
    fn file(&mut self, mut version: Version, now: Timestamp) -> Version {
        let number = version.number;
        self.own.withdraw(number, now);
        if version.is_released() && version.effect_at <= now {
            version.follow(self.own.current.as_ref(), self.default_weights(now));
            self.own.current = Some(version.clone());
        } else {
            self.own.waiting.push(version.clone());
        }
        self.forecast();
        self.own.waiting.iter().find(|it| it.number == number).cloned().unwrap_or(version)
    }

    /// Works out the weights that each waiting version will have.
    fn forecast(&mut self) {
        self.own.waiting.sort_by_key(|version| (version.effect_at, version.number));
        let mut before = self.own.current.as_ref();
        for version in &mut self.own.waiting {
            version.follow(before, self.site.own_weights(version.effect_at).unwrap_or_default());
            if version.is_released() {
                before = Some(version);
            }
        }
    }
}
