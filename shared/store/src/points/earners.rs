//! The lists that runs go through: who earned on a day, and whose days changed after they ended.

use std::ops::RangeInclusive;

use futures::future::try_join_all;
use teahouse_domain::{
    Day,
    points::{Earner, Run, RunKind, RunShard},
};

use super::{LATE_MARK, MARKED};
use crate::{
    Item, Listing, Order, Position, Result, Store, StoreError,
    keys::{self, HASHES_PER_SHARD, USER_SHARDS},
    number, number_at,
};

const HASHES: u32 = 1 << u16::BITS;
const SAMPLE: usize = 200;
const EARNERS_PER_SHARD: usize = 2_500;
const MAX_SHARDS: u16 = 256;

#[derive(Debug, Clone)]
pub struct DueEarner {
    pub earner: Earner,
    /// The value of the late mark, for an earner on the late list.
    marked: Option<i128>,
}

pub struct EarnerPage {
    pub entries: Vec<DueEarner>,
    pub is_last: bool,
}

fn decode(position: &Position, item: Item) -> Result<Option<DueEarner>> {
    let earner = position.0.split_once('#').and_then(|(day, rest)| {
        Some(Earner { day: day.parse().ok()?, user: rest.split_once('#')?.1.parse().ok()? })
    });
    let earner = earner.ok_or(StoreError::Malformed(LATE_MARK))?;
    Ok(Some(DueEarner { earner, marked: number_at(&item, MARKED) }))
}

/// Lists earners. `hashes` narrows only a single day, so several days are read in whole partitions.
fn listing(
    kind: RunKind,
    partition: u16,
    (first, last): (Option<Day>, Day),
    hashes: &RangeInclusive<u16>,
) -> Listing<DueEarner> {
    let listing = match kind {
        RunKind::Late => {
            Listing::new(keys::late_earners(partition), Order::Ascending, decode).strongly()
        }
        _ => Listing::new(keys::earners(partition), Order::Ascending, decode),
    };
    // `!` sorts before every day, and `~` after every user.
    let from = first.map_or("!".to_owned(), |day| format!("{day}#{:04x}", hashes.start()));
    listing.between(Position(from), Position(format!("{last}#{:04x}~", hashes.end())))
}

fn hashes_of(shard: u16, shards: u16) -> RangeInclusive<u16> {
    let width = HASHES / u32::from(shards.max(1));
    let narrow = |hash: u32| u16::try_from(hash).unwrap_or(u16::MAX);
    narrow(u32::from(shard) * width)..=narrow((u32::from(shard) + 1) * width - 1)
}

impl Store {
    /// How many shards a run needs, estimated from its first earners. It is a power of two.
    pub async fn shard_count_for(&self, run: &Run) -> Result<u16> {
        let days = (run.first_day(), run.id.day);
        let sample =
            self.list_first(&listing(run.id.kind, 0, days, &hashes_of(0, 1)), SAMPLE).await?;
        let Some(last) = sample.get(SAMPLE - 1) else { return Ok(1) };
        if days.0 != Some(days.1) {
            return Ok(USER_SHARDS.into());
        }
        let share = (usize::from(keys::hash_of(&last.earner.user)) + 1) * EARNERS_PER_SHARD;
        let shards = (SAMPLE << u16::BITS).div_ceil(share).next_power_of_two();
        Ok(u16::try_from(shards).unwrap_or(MAX_SHARDS).min(MAX_SHARDS))
    }

    /// Reads up to `limit` earners after the shard's checkpoint. Each user's days come in order.
    pub async fn earners(&self, run: &Run, shard: &RunShard, limit: usize) -> Result<EarnerPage> {
        let hashes = hashes_of(shard.index, run.shards);
        let days = (run.first_day(), run.id.day);
        self.walk(run.id.kind, days, hashes, shard.after.as_ref(), limit).await
    }

    pub async fn earners_between(
        &self,
        (first, last): (Day, Day),
        after: Option<&Earner>,
        limit: usize,
    ) -> Result<EarnerPage> {
        self.walk(RunKind::Settlement, (Some(first), last), hashes_of(0, 1), after, limit).await
    }

    /// Samples a day's earners. Hashes are random, so those after a random hash are a fair sample.
    pub async fn some_earners(
        &self,
        day: Day,
        from_hash: u16,
        limit: usize,
    ) -> Result<Vec<Earner>> {
        let mut earners = Vec::new();
        for hashes in
            [from_hash..=u16::MAX].into_iter().chain(from_hash.checked_sub(1).map(|last| 0..=last))
        {
            if earners.len() < limit {
                let page = self
                    .walk(
                        RunKind::Settlement,
                        (Some(day), day),
                        hashes,
                        None,
                        limit - earners.len(),
                    )
                    .await?;
                earners.extend(page.entries.into_iter().map(|due| due.earner));
            }
        }
        Ok(earners)
    }

    async fn walk(
        &self,
        kind: RunKind,
        days: (Option<Day>, Day),
        hashes: RangeInclusive<u16>,
        after: Option<&Earner>,
        limit: usize,
    ) -> Result<EarnerPage> {
        let [first, last] = [hashes.start(), hashes.end()].map(|hash| hash / HASHES_PER_SHARD);
        let first = after.map_or(first, |after| keys::earner_shard(&after.user));
        let mut after = after.map(|after| Position(keys::earner_position(after)));
        let mut entries = Vec::new();
        for partition in first..=last {
            let listing = listing(kind, partition, days, &hashes);
            let room = limit - entries.len();
            entries.extend(self.list_after(&listing, after.take(), room).await?);
            if entries.len() == limit {
                return Ok(EarnerPage { entries, is_last: false });
            }
        }
        Ok(EarnerPage { entries, is_last: true })
    }

    /// The share of users that the run has done. A run of several days counts only finished shards.
    pub fn progress(run: &Run, shards: &[RunShard]) -> f64 {
        let passed = shards.iter().map(|shard| {
            let hashes = hashes_of(shard.index, run.shards);
            let reached = shard.after.as_ref().filter(|_| run.first_day() == Some(run.id.day));
            match reached {
                _ if shard.done => u32::from(hashes.end() - hashes.start()) + 1,
                Some(earner) => keys::hash_of(&earner.user).saturating_sub(*hashes.start()).into(),
                None => 0,
            }
        });
        f64::from(passed.sum::<u32>()) / f64::from(HASHES)
    }

    /// The first day from `first` to `last` that has earners for a run of `kind`.
    pub async fn first_day_due(
        &self,
        kind: RunKind,
        first: Option<Day>,
        last: Day,
    ) -> Result<Option<Day>> {
        let mut queries = Vec::new();
        for partition in (0..USER_SHARDS.into()).filter(|_| first <= Some(last)) {
            let listing = listing(kind, partition, (first, last), &hashes_of(0, 1));
            queries.push(async move { self.list_first(&listing, 1).await });
        }
        Ok(try_join_all(queries).await?.into_iter().flatten().map(|due| due.earner.day).min())
    }

    /// Clears a late mark. If the row has been written again, the mark stays for the next run.
    pub async fn clear_late_mark(&self, due: &DueEarner) -> Result<()> {
        let Some(marked) = due.marked else { return Ok(()) };
        self.delete_if_still(&keys::late_mark(&due.earner), MARKED, number(marked)).await
    }
}
