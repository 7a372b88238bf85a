//! A user's day rows, which are also the ledger.
//!
//! The row of a day counts the awards earned on it, one attribute per `{action}@{booking day}`.
//! A day that books a change to an earlier one names that day in `revises`.

use std::collections::BTreeSet;

use teahouse_domain::{
    account::Visit,
    ids::UserId,
    points::{Action, Booking, Earnings, LedgerEntry},
    time::Day,
};

use crate::{
    Listing, Order, Position, Read, Result, Store, StoreError,
    edit::Edit,
    item::{Item, check_format, number, number_at, string_at},
    keys::{self, Key, SK},
    settlement,
};

pub(crate) const DAY_ROW: &str = "points_day";
/// Counts the writes to a row, so that settlement can tell whether it has seen them all.
pub(crate) const WRITES: &str = "writes";
const REVISES: &str = "revises";

fn count_name(action: Action, booked_on: Day) -> String {
    format!("{}@{booked_on}", action.name())
}

pub(crate) fn edits_of(booking: &Booking, today: Day) -> Vec<(Key, Edit)> {
    let Booking { user, action, earned_on, booked_on, count } = booking;
    let rows = keys::points(user);
    let mut due = settlement::make_due(user, *booked_on, today);
    if booked_on != earned_on {
        due = due.add_to_set(REVISES, earned_on.to_string());
    }
    let counted = Edit::of(DAY_ROW).add(&count_name(*action, *booked_on), *count);
    vec![(rows.key(earned_on), counted), (rows.key(booked_on), due)]
}

#[derive(Debug, Clone)]
pub(crate) struct DayRow {
    pub day: Day,
    pub writes: Option<u64>,
    counts: Vec<(Action, Day, i64)>,
    revises: Vec<Day>,
}

impl DayRow {
    fn decode(item: &Item) -> Result<Self> {
        check_format(DAY_ROW, item)?;
        let day = string_at(item, SK).and_then(|day| day.parse().ok());
        let counts = item.keys().filter_map(|name| {
            let (action, booked_on) = name.split_once('@')?;
            Some((Action::named(action)?, booked_on.parse().ok()?, number_at(item, name)?))
        });
        let revises = item.get(REVISES).and_then(|days| days.as_ss().ok()).into_iter().flatten();
        Ok(Self {
            day: day.ok_or(StoreError::Malformed(DAY_ROW))?,
            writes: number_at(item, WRITES),
            counts: counts.collect(),
            revises: revises.filter_map(|day| day.parse().ok()).collect(),
        })
    }

    pub fn listing(user: &UserId) -> Listing<Self> {
        let decode = |_: &Position, item: Item| Self::decode(&item).map(Some);
        Listing::new(keys::points(user), Order::Descending, decode).strongly()
    }
}

pub(crate) fn earnings_in(rows: &[DayRow]) -> Earnings {
    let mut earnings = Earnings::default();
    for row in rows {
        for &(action, booked_on, count) in &row.counts {
            earnings.book(action, row.day, booked_on, count);
        }
    }
    earnings
}

impl Store {
    /// Needs no marker: a day has one visit, so the write is the same however often it is made.
    pub async fn credit_visit(&self, visit: &Visit, today: Day) -> Result<()> {
        let edit = settlement::make_due(&visit.user, visit.day, today)
            .set(&count_name(Action::Visit, visit.day), number(1));
        self.apply(&keys::points(&visit.user).key(visit.day), edit).await.map(drop)
    }

    /// The whole ledger of up to `days` days on which something was booked, from `newest`
    /// backwards, and the day from which to go on.
    pub async fn ledger(
        &self,
        user: &UserId,
        newest: Day,
        days: usize,
    ) -> Result<(Vec<LedgerEntry>, Option<Day>)> {
        let after = Position(newest.next().to_string());
        let slice = self.list(&DayRow::listing(user), Some(&after), days).await?;
        let mut rows = slice.values();
        let shown: BTreeSet<Day> = rows.iter().map(|row| row.day).collect();
        let revised = rows.iter().flat_map(|row| &row.revises).filter(|day| !shown.contains(day));
        let revised = revised.map(|day| keys::points(user).key(day)).collect();
        for item in self.get_items(revised, Read::Strong).await?.values() {
            rows.push(DayRow::decode(item)?);
        }
        let mut entries = earnings_in(&rows).ledger();
        entries.retain(|entry| shown.contains(&entry.day));
        let last_read = slice.resume_after.and_then(|position| position.0.parse::<Day>().ok());
        Ok((entries, last_read.map(Day::previous)))
    }
}
