//! The second operator that a large change needs.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Weights;
use crate::ids::UserId;

/// A little over 3, so that rounding does not make a leap of 0.7 to 2.1.
const MAX_FACTOR: f64 = 3.000_000_001;

/// Who did something, and when.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Signature {
    pub by: UserId,
    #[schema(value_type = String, format = DateTime)]
    pub at: Timestamp,
}

/// A change by more than a factor of 3.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Leap {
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

/// What a change is measured against. The older value stops a leap being taken in small steps.
#[derive(Debug, Clone, Copy)]
pub struct Baseline {
    pub now: Weights,
    pub day_ago: Weights,
}

impl Baseline {
    /// A value that stays as it is makes no leap, however it came to be.
    pub fn leaps_to(&self, weights: &Weights) -> Vec<Leap> {
        let before = self.now.measures().into_iter().zip(self.day_ago.measures());
        let fields = weights.measures().into_iter().zip(before);
        let changed = fields.filter(|(new, (now, _))| new != now);
        let leaps = changed.filter_map(|((field, to, size), (now, day_ago))| {
            let is_far = |old: f64| size > old * MAX_FACTOR || old > size * MAX_FACTOR;
            let mut olds = [(now, Against::Now), (day_ago, Against::DayAgo)].into_iter();
            let ((_, from, _), against) = olds.find(|((.., old_size), _)| is_far(*old_size))?;
            Some(Leap { field: field.to_owned(), from, to, against })
        });
        leaps.collect()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Approval {
    pub proposed: Signature,
    /// Why a second operator is needed; empty if none is.
    pub leaps: Vec<Leap>,
    #[schema(required)]
    pub approved: Option<Signature>,
}

/// Why an operator's request does not fit the state of things.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Refusal {
    OwnProposal,
    NotWaiting,
    TooManyWaiting,
}

impl Approval {
    pub fn new(proposed: Signature, leaps: Vec<Leap>) -> Self {
        Self { proposed, leaps, approved: None }
    }

    pub fn is_needed(&self) -> bool {
        !self.leaps.is_empty() && self.approved.is_none()
    }

    /// Whether `signature` is the approval that was missing, and not a repeat. `is_open` says
    /// that the proposal has not been withdrawn.
    pub(super) fn grant(&mut self, signature: &Signature, is_open: bool) -> Result<bool, Refusal> {
        if signature.by == self.proposed.by {
            return Err(Refusal::OwnProposal);
        }
        if self.leaps.is_empty() || !is_open {
            return Err(Refusal::NotWaiting);
        }
        let was_needed = self.is_needed();
        self.approved.get_or_insert_with(|| signature.clone());
        Ok(was_needed)
    }
}
