//! How a hot list did on each day, beside the changes that were made to it.

use std::collections::HashMap;

use axum::Json;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Result,
    extract::{Query, check_count},
};
use teahouse_domain::{
    Day, UserId, days,
    ranking::{Effect, Scope, Version},
    shifted,
};
use teahouse_store::Listing;
use utoipa::{IntoParams, ToSchema};

use crate::tuning::{ScopePath, Tuning};

const MAX_DAYS: usize = 366;
/// The most marks of each kind. The latest are kept.
const MAX_MARKS: usize = 1_000;

#[derive(Deserialize, IntoParams)]
pub struct EffectQuery {
    /// How many days, today included.
    #[param(minimum = 1, maximum = 366, default = 30, nullable = false)]
    days: Option<u16>,
}

#[derive(Serialize, ToSchema)]
pub struct EffectReport {
    /// Every day, newest first.
    days: Vec<DailyEffect>,
}

#[derive(Serialize, ToSchema)]
pub struct DailyEffect {
    day: Day,
    /// Those who reported impressions.
    readers: u64,
    #[serde(flatten)]
    effect: Effect,
    /// Oldest first.
    changes: Vec<Mark>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = RankingMark)]
pub struct Mark {
    at: Timestamp,
    kind: MarkKind,
    /// `@site` for a change of the default that the section followed.
    scope: Scope,
    /// Of the version or the experiment.
    number: u64,
    by: UserId,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum MarkKind {
    Version,
    ExperimentStarted,
    ExperimentEnded,
}

impl From<Version> for Mark {
    fn from(Version { effect_at: at, scope, number, approval, .. }: Version) -> Self {
        Self { at, kind: MarkKind::Version, scope, number, by: approval.proposed.by }
    }
}

impl Tuning {
    async fn marks(&self, since: Timestamp) -> Result<Vec<Mark>> {
        let store = &self.api.store;
        let scope = &self.scope;
        let now = self.now();
        let own = store.activations(scope, now, since, MAX_MARKS).await?;
        let mut marks: Vec<Mark> = own.iter().cloned().map(Mark::from).collect();
        let Scope::Section(section) = scope else { return Ok(marks) };

        let at_start = store.version_in_force(scope, since).await?;
        let followed = |change: &Version| {
            let in_force = own.iter().find(|version| version.effect_at <= change.effect_at);
            in_force.or(at_start.as_ref()).is_none_or(|version| version.weights.is_none())
        };
        let site = store.activations(&Scope::Site, now, since, MAX_MARKS).await?;
        marks.extend(site.into_iter().filter(followed).map(Mark::from));

        for it in store.list_first(&Listing::experiments(section), MAX_MARKS).await? {
            let Some((start, end)) = it.started_at().zip(it.ends_at()) else { continue };
            let number = it.number;
            let proposer = it.approval.proposed.by;
            let stopper = it.stopped.map_or_else(|| proposer.clone(), |stop| stop.by);
            let mark = |at, kind, by| Mark { at, kind, scope: scope.clone(), number, by };
            marks.push(mark(start, MarkKind::ExperimentStarted, proposer));
            marks.extend((end <= now).then(|| mark(end, MarkKind::ExperimentEnded, stopper)));
        }
        Ok(marks)
    }
}

/// Get what readers saw and did in the hot list, by day, with changes marked. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/sections/{id}/effect", tag = "ranking", security(("token" = [])),
    params(ScopePath, EffectQuery), responses((status = 200, description = "The figures", body = EffectReport)))]
pub async fn get_effect(
    tuning: Tuning,
    Query(query): Query<EffectQuery>,
) -> Result<Json<EffectReport>> {
    let count = query.days.unwrap_or(30);
    check_count("days", count.into(), MAX_DAYS)?;
    let api = &tuning.api;
    let today = tuning.api.today();
    let range = std::iter::successors(Some(today), |day| Some(day.previous())).take(count.into());
    let first = range.clone().last().unwrap_or(today);
    let sums = api.store.daily_sums(&tuning.scope, first, count.into()).await?;
    // One more day is read, because some days have 25 hours.
    let mut marks = tuning.marks(shifted(tuning.now(), days(-i64::from(count) - 1))).await?;
    marks.sort_by_key(|mark| (mark.at, mark.number));
    let mut marks_by_day = HashMap::<Day, Vec<Mark>>::new();
    for mark in marks {
        marks_by_day.entry(api.day_of(mark.at)).or_default().push(mark);
    }
    let days = range.map(|day| {
        let sums = sums.get(&day).copied().unwrap_or_default();
        let changes = marks_by_day.remove(&day).unwrap_or_default();
        DailyEffect { day, readers: sums.readers(), effect: sums.effect(), changes }
    });
    Ok(Json(EffectReport { days: days.collect() }))
}
