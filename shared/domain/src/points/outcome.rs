//! What a settlement run has done so far.

use std::{cmp::Reverse, collections::BTreeMap};

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::{Action, Line, PointsByAction, RunShard, sum};
use crate::UserId;

const LARGEST_DIFFERENCES: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[schema(as = RunOutcome)]
pub struct Outcome {
    /// Each user counts once for each day.
    pub earners: u64,
    /// Of a settlement: the day's points, by action.
    #[schema(value_type = HashMap<String, i64>)]
    pub points: BTreeMap<Action, i64>,
    /// Of a repair or its dry run.
    pub differences: Differences,
    /// Of a push: reports and level-ups.
    pub events: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Differences {
    /// Whose total changes.
    pub users: u64,
    /// By action.
    #[schema(value_type = HashMap<String, i64>)]
    pub points: BTreeMap<Action, i64>,
    /// Up to 50 users, the largest change first.
    pub largest: Vec<Difference>,
}

/// What a user's awards of the day are worth, less any that have since been taken back.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Difference {
    user: UserId,
    before: i64,
    after: i64,
}

fn add_points<'a>(
    sums: &mut BTreeMap<Action, i64>,
    more: impl Iterator<Item = (&'a Action, &'a i64)>,
) {
    for (action, points) in more.filter(|(_, points)| **points != 0) {
        *sums.entry(action.clone()).or_default() += points;
    }
}

fn by_action(lines: &[Line]) -> impl Iterator<Item = (&Action, &i64)> {
    lines.iter().map(|line| (&line.action, &line.points))
}

impl Differences {
    pub fn record(&mut self, user: &UserId, before: PointsByAction, after: PointsByAction) {
        add_points(&mut self.points, by_action(&after.less(&before).lines()));
        let before = sum(&before.lines());
        let after = sum(&after.lines());
        if before != after {
            self.users += 1;
            self.keep_largest([Difference { user: user.clone(), before, after }]);
        }
    }

    fn keep_largest(&mut self, more: impl IntoIterator<Item = Difference>) {
        self.largest.extend(more);
        let size = |it: &Difference| Reverse(it.after.abs_diff(it.before));
        self.largest.sort_by(|a, b| (size(a), &a.user).cmp(&(size(b), &b.user)));
        self.largest.truncate(LARGEST_DIFFERENCES);
    }
}

impl Outcome {
    pub fn record(&mut self, lines: &[Line]) {
        add_points(&mut self.points, by_action(lines));
    }

    pub fn plus(mut self, other: &Self) -> Self {
        self.earners += other.earners;
        self.events += other.events;
        add_points(&mut self.points, other.points.iter());
        self.differences.users += other.differences.users;
        add_points(&mut self.differences.points, other.differences.points.iter());
        self.differences.keep_largest(other.differences.largest.iter().cloned());
        self
    }

    pub fn of(shards: &[RunShard]) -> Self {
        shards.iter().fold(Self::default(), |sum, shard| sum.plus(&shard.outcome))
    }
}
