//! Readings, and the sums that `tally` makes of them.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use serde::Deserialize;
use teahouse_domain::{
    Day, days,
    ranking::{Cohort, Contribution, Group, MAX_DAYS, Membership, Reading, ReadingId, Scope, Sums},
    shifted,
};

use crate::{
    Backoff, Commit, Edit, Fact, Item, Listing, Order, Position, Read, Record, Result, Store,
    StoreError, item,
    keys::{self, EFFECT_SHARDS, EXPIRES_AT, Key},
    number, number_at, record,
};

const SUMS: &str = "effect";
const REVISION: &str = "revision";
/// Each takes two of a transaction's 100 rows at most.
pub const MEMBERSHIPS_PER_COMMIT: usize = 50;
/// A marker must outlast the longest experiment by the longest that an event can await a replay.
const MARKER_SPARE_DAYS: i64 = 30;

record!(Reading, "reading", |id: ReadingId| keys::reading(id));

impl Fact for Reading {
    /// Impressions are accepted only until the next day, so an expired reading is never recreated.
    fn kept_days(&self) -> Option<i64> {
        Some(7)
    }
}

#[derive(Default, Deserialize)]
struct Marker {
    revision: Option<u64>,
    counted: Contribution,
}

record!(Marker, "reading_marker", |(user, cohort): Membership| keys::reading_marker(user, cohort));

fn sums_in(item: &Item) -> Result<Sums> {
    item::check_format(SUMS, item)?;
    Ok(Sums(Sums::NAMES.map(|name| number_at(item, name).unwrap_or(0))))
}

impl Store {
    /// Updates each reader's share of a cohort's sums, in one transaction.
    pub async fn count_readings(
        &self,
        reported: &[(Membership, Contribution)],
        now: Timestamp,
    ) -> Result<()> {
        let ids: Vec<_> = reported.iter().map(|(id, _)| id.clone()).collect();
        // The whole batch uses one shard, so that it writes each cohort's sums once.
        let shard = ids.first().map_or(0, |(user, _)| keys::shard_of(user) % EFFECT_SHARDS);
        let expiry = shifted(now, days(i64::from(MAX_DAYS) + MARKER_SPARE_DAYS));
        let mut backoff = Backoff::new();
        loop {
            let mut markers = self.get_many::<Marker>(&ids, Read::Strong).await?;
            let mut edits = BTreeMap::new();
            let mut deltas = HashMap::<&Cohort, Sums>::new();
            for (id @ (_, cohort), contribution) in reported {
                let Marker { revision, counted } = markers.remove(id).unwrap_or_default();
                let mut wanted = counted.clone();
                wanted.absorb(contribution);
                if wanted == counted {
                    continue;
                }
                *deltas.entry(cohort).or_default() += wanted.sums() - counted.sums();
                let marker = Edit::of(Marker::TYPE)
                    .if_still(REVISION, revision.map(number))
                    .add(REVISION, 1)
                    .set("counted", item::attribute(Marker::TYPE, &wanted)?)
                    .set(EXPIRES_AT, number(expiry.as_second()));
                edits.insert(Marker::key(id), marker);
            }
            edits.extend(deltas.into_iter().map(|(cohort, Sums(delta))| {
                let terms = Sums::NAMES.into_iter().zip(delta);
                let edit = terms.fold(Edit::of(SUMS), |edit, (name, term)| edit.add(name, term));
                (keys::effect_sums(cohort, shard), edit)
            }));
            if edits.is_empty() || self.apply_together(edits).await? == Commit::Done {
                return Ok(());
            }
            backoff.wait("readers' markers kept changing").await?;
        }
    }

    pub async fn cohort_sums(&self, cohort: &Cohort) -> Result<Sums> {
        let shards: Vec<Key> = (0..EFFECT_SHARDS).map(|it| keys::effect_sums(cohort, it)).collect();
        let mut total = Sums::default();
        for item in self.get_items(shards, Read::Strong).await?.values() {
            total += sums_in(item)?;
        }
        Ok(total)
    }

    /// The sums of `count` days from `first` on. Days with no readers are left out.
    pub async fn daily_sums(
        &self,
        scope: &Scope,
        first: Day,
        count: usize,
    ) -> Result<BTreeMap<Day, Sums>> {
        let decode = |position: &Position, item: Item| {
            let day: Day = position.0.parse().map_err(|_| StoreError::Malformed(SUMS))?;
            Ok(Some((day, sums_in(&item)?)))
        };
        let mut totals = BTreeMap::<Day, Sums>::new();
        for shard in 0..EFFECT_SHARDS {
            let cohort = Cohort { scope: scope.clone(), group: Group::Day(first.previous()) };
            let before = keys::effect_sums(&cohort, shard);
            let listing = Listing::new(before.partition(), Order::Ascending, decode).strongly();
            for (day, sums) in self.list_after(&listing, Some(Position(before.sk)), count).await? {
                *totals.entry(day).or_default() += sums;
            }
        }
        Ok(totals)
    }
}
