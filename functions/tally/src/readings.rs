//! Adds readers' reports to the figures of their day and their variant.

use std::collections::HashMap;

use jiff::Timestamp;
use teahouse_domain::{
    events::{Change, Event},
    people::Erased,
    ranking::{Contribution, Membership},
};
use teahouse_store::{Store, StoreError, ranking::MEMBERSHIPS_PER_COMMIT};

pub type Failures = HashMap<Membership, StoreError>;

pub async fn count(store: &Store, events: &[&Event], erased: &Erased, now: Timestamp) -> Failures {
    let mut reported = HashMap::<Membership, Contribution>::new();
    for event in events {
        let Change::ReadingReported(totals) = &event.change else { continue };
        if erased.covers(&totals.id.user, event.at) {
            continue;
        }
        for (membership, figures) in totals.by_membership() {
            reported.entry(membership).or_default().raise(totals.id.day, figures);
        }
    }
    let mut failures = Failures::new();
    for chunk in Vec::from_iter(reported).chunks(MEMBERSHIPS_PER_COMMIT) {
        if let Err(error) = store.count_readings(chunk, now).await {
            failures.extend(chunk.iter().map(|(id, _)| (id.clone(), error.clone())));
        }
    }
    failures
}
