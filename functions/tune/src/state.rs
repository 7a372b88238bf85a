//! Reading a ranking configuration and its history.

use axum::Json;
use jiff::Timestamp;
use serde::Serialize;
use teahouse_api::{
    Result,
    paging::{Page, PageQuery},
};
use teahouse_domain::ranking::{
    Approval, Config, Scope, Signature, Version, VersionChange, VersionStatus, Weights,
};
use teahouse_store::{Listing, Read, ranking::ListHead};
use utoipa::ToSchema;

use crate::tuning::{ScopePath, Tuning};

#[derive(Serialize, ToSchema)]
#[schema(as = RankingVersion)]
pub struct VersionView {
    /// A section, or `@site`.
    scope: Scope,
    version: u64,
    status: VersionStatus,
    /// Null follows the default. Until the version takes effect, the fields that it does not set
    /// move with other changes.
    #[schema(required)]
    weights: Option<Weights>,
    /// The version that this one brings back.
    #[schema(required)]
    restores: Option<u64>,
    effect_at: Timestamp,
    #[schema(required)]
    note: Option<String>,
    #[serde(flatten)]
    approval: Approval,
    #[schema(required)]
    cancelled: Option<Signature>,
}

impl VersionView {
    pub fn new(version: Version, config: &Config, now: Timestamp) -> Self {
        Self {
            status: config.status_of(&version, now),
            scope: version.scope,
            version: version.number,
            weights: version.weights,
            restores: match version.change {
                VersionChange::Restore { number, .. } => Some(number),
                VersionChange::Edit { .. } | VersionChange::Reset => None,
            },
            effect_at: version.effect_at,
            note: version.note,
            approval: version.approval,
            cancelled: version.cancelled,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Ranking {
    /// In force now.
    weights: Weights,
    follows_default: bool,
    /// Null until a change takes effect.
    #[schema(required)]
    active: Option<VersionView>,
    /// Scheduled, or in need of approval.
    waiting: Vec<VersionView>,
    /// Null until the first ranking.
    #[schema(required)]
    list: Option<HotListState>,
}

#[derive(Serialize, ToSchema)]
pub struct HotListState {
    ranked_at: Timestamp,
    due_at: Timestamp,
    overdue_seconds: i64,
    cadence_minutes: u8,
}

/// Get the weights in force, the changes that wait, and the age of the list. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/sections/{id}/ranking", tag = "ranking", security(("token" = [])),
    params(ScopePath), responses((status = 200, description = "The configuration", body = Ranking)))]
pub async fn get_ranking(tuning: Tuning) -> Result<Json<Ranking>> {
    let store = &tuning.api.store;
    let scope = &tuning.scope;
    let now = tuning.now();
    let (configs, head) =
        tokio::try_join!(store.ranking_configs(scope), store.get::<ListHead>(scope, Read::Strong))?;
    let view = |version: &Version| VersionView::new(version.clone(), &configs.own, now);
    Ok(Json(Ranking {
        weights: configs.weights(now),
        follows_default: configs.own.own_weights(now).is_none(),
        active: configs.own.in_force(now).map(view),
        waiting: configs.own.waiting(now).map(view).collect(),
        list: head.and_then(|head| {
            Some(HotListState {
                ranked_at: head.ranked_at()?,
                due_at: head.due_at,
                overdue_seconds: head.overdue(now).as_secs(),
                cadence_minutes: head.published?.cadence.into(),
            })
        }),
    }))
}

/// List every version, newest first, with who proposed, approved or cancelled it. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/sections/{id}/ranking/versions", tag = "ranking", security(("token" = [])),
    params(ScopePath, PageQuery), responses((status = 200, description = "A page of versions", body = Page<VersionView>)))]
pub async fn list_ranking_versions(
    tuning: Tuning,
    query: PageQuery,
) -> Result<Json<Page<VersionView>>> {
    let api = &tuning.api;
    let listing = Listing::ranking_versions(&tuning.scope);
    let config = api.store.ranking_configs(&tuning.scope).await?.own;
    let view = |version: Version| VersionView::new(version, &config, tuning.now());
    api.page_of_rows(&listing, &query, view).await.map(Json)
}
