//! Changes to the rules: from a day on, or for one past day as a repair.

use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Caller, Problem, Result,
    extract::{Body, Query},
    paging::{Page, PageQuery},
};
use teahouse_domain::{
    Day, Invalid, Role,
    points::{
        Action, Correction, ONLINE_DAYS, RuleChanges, Rules, RulesVersion, Run, RunId, RunKind,
        oldest_online_day,
    },
    text,
};
use teahouse_store::Listing;
use utoipa::{IntoParams, ToSchema};

use super::runs::{RunView, run_by, view_of};

#[derive(Deserialize, IntoParams)]
pub struct RulesQuery {
    /// Today if left out.
    #[param(value_type = Option<String>, format = Date, nullable = false)]
    day: Option<Day>,
}

#[derive(Serialize, ToSchema)]
pub struct RulesOfDay {
    day: Day,
    actions: Rules,
}

/// Get the rules of a day. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/points/rules", tag = "points", security(("token" = [])), params(RulesQuery),
    responses((status = 200, description = "The rules", body = RulesOfDay)))]
pub async fn get_rules(
    api: Api,
    caller: Caller,
    Query(query): Query<RulesQuery>,
) -> Result<Json<RulesOfDay>> {
    caller.require(Role::Operator)?;
    let day = query.day.unwrap_or(api.today());
    Ok(Json(RulesOfDay { day, actions: api.store.rulebook().await?.on(day) }))
}

/// List every change to the rules, repairs included, newest first. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/points/rules/versions", tag = "points", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of versions", body = Page<RulesVersion>)))]
pub async fn list_rules_versions(
    api: Api,
    caller: Caller,
    query: PageQuery,
) -> Result<Json<Page<RulesVersion>>> {
    caller.require(Role::Operator)?;
    api.page_of_rows(&Listing::rules_versions(), &query, |version| version).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RulesChange {
    /// Today or later. Left out, it is today, from its beginning.
    from_day: Option<Day>,
    actions: RuleChanges,
    note: Option<String>,
}

fn draft(
    caller: &Caller,
    from_day: Day,
    actions: RuleChanges,
    note: Option<String>,
) -> RulesVersion {
    RulesVersion {
        number: 0,
        from_day,
        repair: false,
        actions,
        note,
        created_by: caller.user.clone(),
        created_at: caller.stamp.changed_at,
    }
}

/// Change or add actions from a day on. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/points/rules", tag = "points", security(("token" = [])),
    request_body = RulesChange, responses((status = 201, description = "The new version", body = RulesVersion)))]
pub async fn change_rules(
    api: Api,
    caller: Caller,
    Body(change): Body<RulesChange>,
) -> Result<(StatusCode, Json<RulesVersion>)> {
    caller.require(Role::Operator)?;
    let today = api.today();
    let from_day = change.from_day.unwrap_or(today);
    if from_day < today {
        let detail = format!("from_day: is before today, {today}; a past day takes a repair");
        return Err(Invalid::new("day_has_ended", detail).into());
    }
    let version = draft(&caller, from_day, change.actions, change.note);
    let version = api.store.add_rules::<Problem>(version, None, &caller.stamp).await?;
    Ok((StatusCode::CREATED, Json(version)))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Repair {
    /// A day that has ended.
    day: Day,
    actions: RuleChanges,
    /// True only shows the differences. It has no default, so that nothing is changed by omission.
    dry_run: bool,
    /// Required unless it is a dry run.
    reason: Option<String>,
}

/// Recompute a past day under corrected rules, or see what that would change. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/points/repairs", tag = "points", security(("token" = [])),
    request_body = Repair, responses((status = 202, description = "The run that does it", body = RunView)))]
pub async fn repair(
    api: Api,
    caller: Caller,
    Body(Repair { day, actions, dry_run, reason }): Body<Repair>,
) -> Result<(StatusCode, Json<RunView>)> {
    caller.require(Role::Operator)?;
    actions.check()?;
    check_repairable(day, api.today(), &actions)?;
    let id = RunId { kind: if dry_run { RunKind::DryRun } else { RunKind::Repair }, day };
    let run = run_by(&caller, id);
    if dry_run {
        let correction =
            Some(Correction { actions, base: api.store.rulebook().await?.latest_number() });
        api.store.start_run(Run { correction, ..run }, &caller.stamp, |_| true).await?;
    } else {
        text::NOTE.require("reason", reason.as_deref().unwrap_or_default())?;
        let version = RulesVersion { repair: true, ..draft(&caller, day, actions, reason) };
        api.store.add_rules::<Problem>(version, Some(run), &caller.stamp).await?;
    }
    Ok((StatusCode::ACCEPTED, Json(view_of(&api, id).await?)))
}

fn check_repairable(day: Day, today: Day, actions: &RuleChanges) -> Result<(), Invalid> {
    if day >= today {
        let detail = "day: has not ended; change the rules from it on";
        return Err(Invalid::new("day_not_ended", detail));
    }
    if day < oldest_online_day(today) && actions.names(&Action::VISIT) {
        let detail = format!(
            "actions.visit: the visits of days over {ONLINE_DAYS} ago are only in the archive"
        );
        return Err(Invalid::new("day_archived", detail));
    }
    Ok(())
}
