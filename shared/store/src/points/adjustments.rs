//! Stores an operator's adjustment, unless it would take more points than its user has.

use jiff::Timestamp;
use teahouse_domain::{
    Day, GrantId, UserId,
    counting::CountedFactId,
    points::{Balance, Grant, GrantHead, RecentAdjustments},
};

use crate::{
    Backoff, Commit, Fact, Listing, Order, Position, Read, Result, Slot, Stamp, Store, keys,
    record, timed_id,
};

record!(RecentAdjustments, "recent_adjustments", |user: UserId| keys::account(user)
    .partition()
    .key("adjustments"));

impl Fact for RecentAdjustments {}

pub enum Adjusted {
    /// The adjustment stored under this ID, which may be from an earlier request.
    Stored(Box<Grant>),
    Overdrawn {
        available: i64,
    },
}

impl Store {
    pub async fn adjust(
        &self,
        grant: Grant,
        day_of: impl Fn(Timestamp) -> Day,
        stamp: &Stamp,
    ) -> Result<Adjusted> {
        let head = &grant.head;
        let mut backoff = Backoff::new();
        loop {
            let slot = self.load::<RecentAdjustments>(&head.user).await?;
            if let Some(first) = self.get::<Grant>(&head.id, Read::Strong).await? {
                return Ok(Adjusted::Stored(first.into()));
            }
            let recent = slot.fact().map_or(&[][..], |recent| &recent.uncounted);
            let mut uncounted = self.uncounted(recent).await?;
            if head.amount < 0 {
                let Some(available) = self.available_to(head, &uncounted, &day_of).await? else {
                    backoff.wait("a user's points kept changing").await?;
                    continue;
                };
                if available + head.amount < 0 {
                    return Ok(Adjusted::Overdrawn { available: available.max(0) });
                }
            }
            uncounted.push(head.clone());
            let puts = vec![
                self.put(&Slot::vacant(&head.id), &grant, stamp)?,
                self.put(&slot, &RecentAdjustments { uncounted }, stamp)?,
            ];
            match self.transact(puts).await? {
                Commit::Done => return Ok(Adjusted::Stored(grant.into())),
                Commit::Stale => backoff.wait("a user's adjustments kept changing").await?,
            }
        }
    }

    async fn uncounted(&self, grants: &[GrantHead]) -> Result<Vec<GrantHead>> {
        let subject = |grant: &GrantHead| CountedFactId::Grant(grant.id);
        let markers = self.markers(&Vec::from_iter(grants.iter().map(subject))).await?;
        Ok(grants.iter().filter(|it| !markers.contains_key(&subject(it))).cloned().collect())
    }

    /// The points that `deduction` may take, or `None` if a worker changed them during the reads.
    async fn available_to(
        &self,
        deduction: &GrantHead,
        uncounted: &[GrantHead],
        day_of: impl Fn(Timestamp) -> Day,
    ) -> Result<Option<i64>> {
        let user = &deduction.user;
        let day = day_of(deduction.occurred_at);
        let balance = self.get::<Balance>(user, Read::Strong).await?;
        let days = self.list_all(&Listing::every_points_day(user)).await?;
        if self.get(user, Read::Strong).await? != balance
            || self.uncounted(uncounted).await? != uncounted
        {
            return Ok(None);
        }
        let due = uncounted.iter().filter(|it| it.amount < 0 || day_of(it.occurred_at) <= day);
        let counted = balance.unwrap_or_default().total_after_adjustments(&days, day);
        Ok(Some(counted + due.map(|grant| grant.amount).sum::<i64>()))
    }
}

record!(Grant, "grant", |id: GrantId| keys::grant(*id));

impl Fact for Grant {
    fn listed(&self) -> Option<(String, Position)> {
        let position = Position::timed(self.created_at, self.head.id);
        self.head.is_adjustment().then(|| (keys::adjustments().pk, position))
    }
}

impl Listing<GrantId> {
    /// All adjustments, newest first.
    pub fn adjustments() -> Self {
        Self::new(keys::adjustments(), Order::Descending, timed_id)
    }
}
