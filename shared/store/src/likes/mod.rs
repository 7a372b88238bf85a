//! How likes are stored and listed. `counting` counts them.

use teahouse_domain::{Target, UserId, likes::Like};

use crate::{Fact, Listing, Order, Position, keys, record, timed_id};

record!(Like, "like", |(user, target): (UserId, Target)| keys::like(user, *target));

impl Fact for Like {
    fn listed(&self) -> Option<(String, Position)> {
        let position = Position::timed(self.since, self.head.target);
        self.active.then(|| (keys::likes_by(&self.head.user).pk, position))
    }
}

impl Listing<Target> {
    pub fn likes_by(user: &UserId) -> Self {
        Self::new(keys::likes_by(user), Order::Descending, timed_id)
    }
}
