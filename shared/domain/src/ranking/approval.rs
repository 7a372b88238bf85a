//! A large change of weights needs the approval of a second operator.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Weights;
use crate::UserId;

/// This is a little over 3, so that rounding does not make 0.7 to 2.1 a large change.
const MAX_FACTOR: f64 = 3.000_000_001;

/// Who did something, and when.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Signature {
    pub by: UserId,
    pub at: Timestamp,
}

/// A change by more than a factor of 3.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[schema(as = Leap)]
pub struct LargeChange {
    field: String,
    from: f64,
    to: f64,
    /// When `from` was in force.
    against: Against,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = LeapAgainst)]
enum Against {
    Now,
    DayAgo,
}

/// The weights that a change is compared with. Yesterday's catch a large change made in steps.
#[derive(Debug, Clone, Copy)]
pub struct Baseline {
    pub now: Weights,
    pub day_ago: Weights,
}

impl Baseline {
    /// Lists the large changes. A value that is not being changed is never one.
    pub fn leaps_to(&self, weights: &Weights) -> Vec<LargeChange> {
        let before = self.now.measures().into_iter().zip(self.day_ago.measures());
        let fields = weights.measures().into_iter().zip(before);
        let changed = fields.filter(|(new, (now, _))| new != now);
        let leaps = changed.filter_map(|((field, to, size), (now, day_ago))| {
            let is_far = |old: f64| size > old * MAX_FACTOR || old > size * MAX_FACTOR;
            let mut olds = [(now, Against::Now), (day_ago, Against::DayAgo)].into_iter();
            let ((_, from, _), against) = olds.find(|((.., old_size), _)| is_far(*old_size))?;
            Some(LargeChange { field: field.to_owned(), from, to, against })
        });
        leaps.collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub proposed: Signature,
    /// Why a second operator is needed; empty if none is.
    pub leaps: Vec<LargeChange>,
    #[schema(required)]
    pub approved: Option<Signature>,
}

/// Why an operator's request does not fit the state of things.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ApprovalRefusal {
    OwnProposal,
    NotWaiting,
    TooManyWaiting,
}

impl Approval {
    pub fn new(proposed: Signature, leaps: Vec<LargeChange>) -> Self {
        Self { proposed, leaps, approved: None }
    }

    pub fn is_needed(&self) -> bool {
        !self.leaps.is_empty() && self.approved.is_none()
    }

    /// Records an approval, and returns whether it was the missing one rather than a repeat.
    /// `is_open` says that the proposal has not been withdrawn.
    pub(super) fn grant(
        &mut self,
        signature: &Signature,
        is_open: bool,
    ) -> Result<bool, ApprovalRefusal> {
        if signature.by == self.proposed.by {
            return Err(ApprovalRefusal::OwnProposal);
        }
        if self.leaps.is_empty() || !is_open {
            return Err(ApprovalRefusal::NotWaiting);
        }
        let was_needed = self.is_needed();
        self.approved.get_or_insert_with(|| signature.clone());
        Ok(was_needed)
    }
}
