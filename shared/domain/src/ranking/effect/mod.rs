//! The effect of a ranking: what readers saw of a hot list, summed by day and by variant.

mod reading;
mod statistics;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Day, UserId,
    ranking::{Arm, Scope},
};

pub use self::{reading::*, statistics::*};

/// Readers whose figures are summed together.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Cohort {
    pub scope: Scope,
    pub group: Group,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Group {
    Day(Day),
    Arm(Arm),
}

pub type Membership = (UserId, Cohort);

/// What has been counted for one reader in one cohort. A day's figures only grow, so keeping the
/// largest makes repeated and reordered events harmless.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contribution {
    days: BTreeMap<Day, Figures>,
}

impl Contribution {
    pub fn raise(&mut self, day: Day, figures: Figures) {
        let known = self.days.entry(day).or_default();
        *known = known.combine(figures, u64::max);
    }

    pub fn absorb(&mut self, other: &Self) {
        other.days.iter().for_each(|(&day, &figures)| self.raise(day, figures));
    }

    /// A reader counts as one observation, on however many days they came.
    pub fn sums(&self) -> Sums {
        let total = self.days.values().copied().reduce(|a, b| a.combine(b, u64::saturating_add));
        total.map(Sums::of_reader).unwrap_or_default()
    }
}

impl ReadingTotals {
    pub fn by_membership(&self) -> impl Iterator<Item = (Membership, Figures)> {
        let ReadingId { user, scope, day } = &self.id;
        let arms = self.arms.iter().map(|(arm, figures)| (Group::Arm(arm.clone()), *figures));
        arms.chain([(Group::Day(*day), self.figures)]).map(|(group, figures)| {
            ((user.clone(), Cohort { scope: scope.clone(), group }), figures)
        })
    }
}
