//! Changing a ranking configuration. Each route makes or decides one version, and returns it.

use axum::Json;
use jiff::Timestamp;
use serde::Deserialize;
use teahouse_api::{Problem, Result, extract::Body};
use teahouse_domain::{
    Invalid, days,
    ranking::{
        ApprovalRefusal, Configs, Draft, Scope, Signature, Version, VersionChange, VersionStatus,
        WeightsEdit,
    },
    shifted,
};
use teahouse_store::Read;
use utoipa::ToSchema;

use crate::{
    state::VersionView,
    tuning::{ScopePath, Tuning, check_note, refused},
};

const MAX_DAYS_AHEAD: i64 = 366;

/// A weight that is left out keeps its value.
// This is not a flattened `WeightsEdit`, because its errors would not name their field.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RankingChange {
    #[schema(minimum = 0, maximum = 1000)]
    like_weight: Option<f64>,
    #[schema(minimum = 0, maximum = 1000)]
    comment_weight: Option<f64>,
    #[schema(minimum = 0.1, maximum = 1)]
    decay_base: Option<f64>,
    #[schema(minimum = 0, maximum = 100)]
    section_weight: Option<f64>,
    #[schema(minimum = 0, maximum = 100)]
    new_post_floor: Option<f64>,
    #[schema(maximum = 5)]
    new_post_places: Option<u8>,
    /// Now, if left out or past. At most a year ahead.
    effect_at: Option<Timestamp>,
    /// Why, for the history.
    note: Option<String>,
}

type Answer = Result<Json<VersionView>>;

fn version_not_found() -> Problem {
    Problem::not_found("version_not_found", "version: no such version")
}

impl Tuning {
    fn draft(&self, change: VersionChange) -> Draft {
        Draft { change, effect_at: None, note: None, proposed: self.signature() }
    }

    async fn propose(&self, scope: &Scope, draft: Draft) -> Answer {
        let store = &self.api.store;
        let day_ago = store.weights_a_day_ago(scope, self.now()).await?;
        let revised = store.revise_ranking(scope, None, &self.caller.stamp, |configs, _| {
            configs.propose(&draft, day_ago).map_err(refused)
        });
        let (configs, version) = revised.await?;
        Ok(Json(VersionView::new(version, &configs.own, self.now())))
    }

    async fn decide(
        &self,
        decision: fn(&mut Configs, Version, &Signature) -> Result<Version, ApprovalRefusal>,
    ) -> Answer {
        let store = &self.api.store;
        let number = Some(self.number);
        let revised =
            store.revise_ranking(&self.scope, number, &self.caller.stamp, |configs, it| {
                decision(configs, it.ok_or_else(version_not_found)?, &self.signature())
                    .map_err(refused)
            });
        let (configs, version) = revised.await?;
        Ok(Json(VersionView::new(version, &configs.own, self.now())))
    }

    async fn restore(&self, configs: &Configs, number: u64) -> Answer {
        let version = self.api.store.get(&(self.scope.clone(), number), Read::Strong).await?;
        match version.as_ref().map(|version| configs.own.status_of(version, self.now())) {
            Some(VersionStatus::Active | VersionStatus::Superseded) => {}
            Some(_) => {
                return Err(Problem::conflict("never_active", "version: has not been in force"));
            }
            None if number == 0 => {}
            None => return Err(version_not_found()),
        }
        self.propose(&self.scope, self.draft(VersionChange::restoring(version.as_ref()))).await
    }
}

/// Change the weights. Beyond a factor of 3, against now or a day ago, the change waits for a
/// second operator. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking", tag = "ranking", security(("token" = [])),
    params(ScopePath), request_body = RankingChange,
    responses((status = 200, description = "The new version, or the one that already does this", body = VersionView)))]
pub async fn change_ranking(tuning: Tuning, Body(new): Body<RankingChange>) -> Answer {
    let fields = WeightsEdit {
        like_weight: new.like_weight,
        comment_weight: new.comment_weight,
        decay_base: new.decay_base,
        section_weight: new.section_weight,
        new_post_floor: new.new_post_floor,
        new_post_places: new.new_post_places,
    };
    fields.check("")?;
    check_note(new.note.as_deref())?;
    if new.effect_at > Some(shifted(tuning.now(), days(MAX_DAYS_AHEAD))) {
        return Err(Invalid::new("invalid_time", "effect_at: is more than a year ahead").into());
    }
    let draft = tuning.draft(VersionChange::Edit { fields });
    tuning.propose(&tuning.scope, Draft { effect_at: new.effect_at, note: new.note, ..draft }).await
}

/// Go back to the default: the site's for a section, the built-in one for the site. Needs `operator`.
#[utoipa::path(delete, path = "/v1/admin/sections/{id}/ranking", tag = "ranking", security(("token" = [])),
    params(ScopePath), responses((status = 200, description = "The new version", body = VersionView)))]
pub async fn reset_ranking(tuning: Tuning) -> Answer {
    tuning.propose(&tuning.scope, tuning.draft(VersionChange::Reset)).await
}

/// Make a section's weights, `section_weight` aside, the site's default. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking/promote", tag = "ranking", security(("token" = [])),
    params(ScopePath), responses((status = 200, description = "The site's new version", body = VersionView)))]
pub async fn promote_ranking(tuning: Tuning) -> Answer {
    let note = Some(format!("Promoted from {}", tuning.section()?));
    let weights = tuning.api.store.ranking_configs(&tuning.scope).await?.weights(tuning.now());
    let draft = tuning.draft(VersionChange::Edit { fields: WeightsEdit::promoting(weights) });
    tuning.propose(&Scope::Site, Draft { note, ..draft }).await
}

/// Undo the last change, at once and with no approval. Each call goes one further back. Needs
/// `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking/rollback", tag = "ranking", security(("token" = [])),
    params(ScopePath), responses((status = 200, description = "The new version", body = VersionView)))]
pub async fn roll_ranking_back(tuning: Tuning) -> Answer {
    let configs = tuning.api.store.ranking_configs(&tuning.scope).await?;
    let nothing = || Problem::conflict("nothing_to_roll_back", "version: none has taken effect");
    let previous = configs.own.in_force(tuning.now()).ok_or_else(nothing)?.previous;
    tuning.restore(&configs, previous).await
}

/// Bring back a version; 0 is the state before any. Unlike a rollback, it is safe to repeat. Needs
/// `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking/{version}/restore", tag = "ranking", security(("token" = [])),
    params(ScopePath, ("version" = u64, Path)), responses((status = 200, description = "The new version", body = VersionView)))]
pub async fn restore_ranking(tuning: Tuning) -> Answer {
    let configs = tuning.api.store.ranking_configs(&tuning.scope).await?;
    tuning.restore(&configs, tuning.number).await
}

/// Release another operator's large change. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking/{version}/approve", tag = "ranking", security(("token" = [])),
    params(ScopePath, ("version" = u64, Path)), responses((status = 200, description = "The version", body = VersionView)))]
pub async fn approve_ranking(tuning: Tuning) -> Answer {
    tuning.decide(Configs::approve).await
}

/// Cancel a version that is scheduled or needs approval. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/sections/{id}/ranking/{version}/cancel", tag = "ranking", security(("token" = [])),
    params(ScopePath, ("version" = u64, Path)), responses((status = 200, description = "The version", body = VersionView)))]
pub async fn cancel_ranking(tuning: Tuning) -> Answer {
    tuning.decide(Configs::cancel).await
}
