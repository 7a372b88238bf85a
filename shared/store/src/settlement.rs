//! Who is due for settlement, and the write that settles them.
//!
//! A day row that is written during its own day joins its shard's list of earners, which
//! settlement passes once, behind a checkpoint. A row written after its day has ended may lie
//! behind the checkpoint, so it joins the late list, and leaves that when settled.

use serde::{Deserialize, Serialize};
use teahouse_domain::{account::Account, ids::UserId, levels::level_for, time::Day};

use crate::{
    Commit, Listing, Order, Position, Read, Record, Result, Stamp, Store, StoreError, UserCounts,
    edit::Edit,
    error::Pace,
    item::{Item, number, string, string_at},
    keys::{self, LIST_PK, LIST_SK, Partition},
    points::{DAY_ROW, DayRow, WRITES, earnings_in},
};

const SETTLEMENTS: &str = "settlements";
const AFTER: &str = "after";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct EarnerShard(u8);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lateness {
    OnTime,
    Late,
}

impl EarnerShard {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..keys::USER_SHARDS).map(Self)
    }

    fn of(user: &UserId) -> Self {
        Self(keys::shard_of(user))
    }

    fn partition(self, lateness: Lateness) -> Partition {
        match lateness {
            Lateness::OnTime => keys::earners(self.0),
            Lateness::Late => keys::late_earners(self.0),
        }
    }

    /// The shard's earners, oldest day first.
    pub fn earners(self, lateness: Lateness) -> Listing<(Day, UserId)> {
        let decode = |position: &Position, _: Item| {
            earner_at(position).map(Some).ok_or(StoreError::Malformed(DAY_ROW))
        };
        Listing::new(self.partition(lateness), Order::Ascending, decode)
    }
}

fn earner_at(position: &Position) -> Option<(Day, UserId)> {
    let (day, user) = position.0.split_once('#')?;
    Some((day.parse().ok()?, user.parse().ok()?))
}

/// The part of a write to a day row that makes settlement find it.
pub(crate) fn make_due(user: &UserId, day: Day, today: Day) -> Edit {
    let lateness = if day < today { Lateness::Late } else { Lateness::OnTime };
    Edit::of(DAY_ROW)
        .set(LIST_PK, string(EarnerShard::of(user).partition(lateness).pk))
        .set(LIST_SK, string(format_args!("{day}#{user}")))
        .add(WRITES, 1)
}

impl Store {
    /// The last on-time earner that was settled.
    pub async fn checkpoint(&self, shard: EarnerShard, today: Day) -> Result<Option<Position>> {
        let item = self.get_item(&keys::settlement_checkpoint(shard.0), Read::Strong).await?;
        let position = item.and_then(|item| Some(Position(string_at(&item, AFTER)?.to_owned())));
        // A checkpoint in a day that has not ended means that the clock was set back.
        Ok(position.filter(|position| earner_at(position).is_some_and(|(day, _)| day < today)))
    }

    /// A slower run may move the checkpoint back; settling again changes nothing.
    pub async fn save_checkpoint(&self, shard: EarnerShard, after: &Position) -> Result<()> {
        let edit = Edit::of("settlement_checkpoint").set(AFTER, string(after));
        self.apply(&keys::settlement_checkpoint(shard.0), edit).await.map(drop)
    }

    /// Sets the user's balance to what their day rows give up to `through`, and takes
    /// `late_days` off the late list.
    pub async fn settle(
        &self,
        user: &UserId,
        through: Day,
        late_days: &[Day],
        stamp: &Stamp,
    ) -> Result<()> {
        let mut pace = Pace::new();
        let rows = loop {
            // The balance is read first, so that its guard also covers the rows.
            let balance = self.get::<UserCounts>(user, Read::Strong).await?.unwrap_or_default();
            let rows = self.list_all(&DayRow::listing(user)).await?;
            let through = balance.settled_through.map_or(through, |settled| settled.max(through));
            let points = earnings_in(&rows).total_through(through);
            // After a late event even an unchanged total is written, to shut out a run that
            // read the rows before that event.
            let unchanged = (balance.points, balance.settled_through) == (points, Some(through));
            if unchanged && late_days.is_empty() {
                break rows;
            }
            let edit = Edit::of(UserCounts::TYPE)
                .if_still(SETTLEMENTS, balance.settlements.map(number))
                .add(SETTLEMENTS, 1)
                .set("points", number(points))
                .set("settled_through", string(through));
            match self.apply(&UserCounts::key(user), edit).await? {
                Commit::Done => break rows,
                Commit::Stale => pace.wait("a balance kept changing").await?,
            }
        };
        self.copy_level(user, stamp).await?;
        for row in rows.iter().filter(|row| late_days.contains(&row.day)) {
            // A row that was written again meanwhile stays listed, for the next run.
            let edit = Edit::of(DAY_ROW).if_still(WRITES, row.writes.map(number)).remove(LIST_PK);
            self.apply(&keys::points(user).key(row.day), edit).await.map(drop)?;
        }
        Ok(())
    }

    /// It looks again after a write, in case the balance has moved on meanwhile.
    async fn copy_level(&self, user: &UserId, stamp: &Stamp) -> Result<()> {
        let mut pace = Pace::new();
        loop {
            let (balance, slot) = tokio::try_join!(
                self.get::<UserCounts>(user, Read::Strong),
                self.load::<Account>(user)
            )?;
            let level = level_for(balance.unwrap_or_default().points);
            if slot.fact().map_or(level_for(0), |account| account.level) == level {
                return Ok(());
            }
            self.change_account(user, slot, stamp, |account| account.level = level).await?;
            pace.wait("a level kept changing").await?;
        }
    }
}
