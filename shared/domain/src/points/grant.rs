//! Grants: points that come from the host's own actions, or from operators' adjustments.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Action;
use crate::{Fingerprint, GrantId, Invalid, UserId, check_range, ensure_field, text};

const REPORTED_COUNT: RangeInclusive<i64> = 1..=10_000;
const MAX_ADJUSTMENT: u64 = 1_000_000_000;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    #[serde(flatten)]
    pub head: GrantHead,
    pub active: bool,
    pub reason: Option<String>,
    pub created_by: UserId,
    pub created_at: Timestamp,
    pub request: Fingerprint,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantHead {
    pub id: GrantId,
    pub user: UserId,
    pub action: Action,
    /// How often the action was done or, for an adjustment, the number of points.
    pub amount: i64,
    pub occurred_at: Timestamp,
}

/// A user's adjustments that may not have been counted yet. Every adjustment is stored together
/// with a new version of this, so that two deductions cannot both take the same points.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RecentAdjustments {
    pub uncounted: Vec<GrantHead>,
}

impl GrantHead {
    pub fn is_adjustment(&self) -> bool {
        self.action == Action::ADJUSTMENT
    }

    pub fn awards(&self) -> Vec<(Action, i64)> {
        if self.is_adjustment() {
            return vec![(Action::ADJUSTMENT, 1), (Action::ADJUSTED_POINTS, self.amount)];
        }
        vec![(self.action.clone(), self.amount)]
    }
}

impl Grant {
    pub fn check(&self) -> Result<(), Invalid> {
        ensure_field!(!self.head.user.is_probe(), "user: is a reserved ID");
        if !self.head.is_adjustment() {
            return check_range("count", self.head.amount, REPORTED_COUNT);
        }
        let is_in_range = (1..=MAX_ADJUSTMENT).contains(&self.head.amount.unsigned_abs());
        ensure_field!(is_in_range, "points: must be within ±{MAX_ADJUSTMENT}, and not 0");
        text::NOTE.require("reason", self.reason.as_deref().unwrap_or_default())
    }
}
