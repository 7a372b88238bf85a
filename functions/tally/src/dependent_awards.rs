//! Corrects dependent awards, once a batch's facts have been counted.
//!
//! It runs for repeated events too, because the first delivery may have died before this step.

use std::collections::{HashMap, HashSet};

use futures::future::join_all;
use teahouse_domain::{
    counting::{Condition, FactState},
    people::Erased,
};
use teahouse_store::{Store, StoreError, points::BookingTime};

use crate::{Failures, all_fail};

/// Each condition that may have changed, with the facts that affect it.
type Concerns<'a> = HashMap<Condition, Vec<&'a FactState>>;

pub async fn correct(
    store: &Store,
    states: &[FactState],
    erased: &Erased,
    booking_time: BookingTime,
) -> Failures {
    let concerns = match doubtful(store, states, erased).await {
        Ok(concerns) => Vec::from_iter(concerns),
        Err(error) => return all_fail(states, &error),
    };
    let mut corrections = Vec::new();
    for (condition, states) in concerns {
        corrections.push(async move {
            let outcome = match condition {
                Condition::WhilePublished(target) => {
                    store.correct_received(target, booking_time).await
                }
                Condition::OncePerOriginal(user, post) => {
                    store.correct_shares(&user, post, booking_time).await
                }
            };
            outcome.map_or_else(|error| all_fail(states, &error), |()| Failures::new())
        });
    }
    join_all(corrections).await.into_iter().flatten().collect()
}

/// Finds the conditions to correct. Nearly every like and reply is on a published item, and needs
/// none.
async fn doubtful<'a>(
    store: &Store,
    states: &'a [FactState],
    erased: &Erased,
) -> Result<Concerns<'a>, StoreError> {
    let mut concerns = Concerns::new();
    for state in states {
        for condition in
            state.subject.unerased_awards(erased).into_iter().filter_map(|award| award.condition)
        {
            concerns.entry(condition).or_default().push(state);
        }
    }
    let targets = concerns.keys().filter_map(Condition::target).collect();
    let due: HashSet<_> = store.targets_to_correct(targets).await?.into_iter().collect();
    concerns.retain(|condition, _| condition.target().is_none_or(|it| due.contains(&it)));
    for state in states {
        if let Some(target) = state.toggled_target(erased) {
            concerns.entry(Condition::WhilePublished(target)).or_default().push(state);
        }
    }
    Ok(concerns)
}
