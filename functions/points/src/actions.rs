//! Actions that the host app reports.

use axum::{Json, http::StatusCode};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Caller, Problem, Result,
    creation::{Creation, IdempotencyKey},
    extract::Id,
};
use teahouse_domain::{
    Day, GrantId, Invalid, Role, UserId,
    points::{Action, Grant, GrantHead, ONLINE_DAYS, oldest_online_day},
    shifted,
};
use utoipa::ToSchema;

/// How far ahead the host's clock may run.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_mins(5);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewAction {
    user: UserId,
    /// One of the host's own actions in the rules.
    action: Action,
    /// How often it was done; 1 if left out.
    #[schema(minimum = 1, maximum = 10000)]
    count: Option<i64>,
    /// Now if left out, and no more than 100 days ago.
    occurred_at: Option<Timestamp>,
}

#[derive(Serialize, ToSchema)]
pub struct ReportedAction {
    id: GrantId,
    user: UserId,
    action: Action,
    count: i64,
    /// The day on which it counts.
    day: Day,
    revoked: bool,
}

/// Report that a user did one of the host's actions. Needs `service` and an `Idempotency-Key`.
#[utoipa::path(post, path = "/v1/points/actions", tag = "points", security(("token" = [])),
    params(IdempotencyKey), request_body = NewAction,
    responses((status = 202, description = "Accepted for counting", body = ReportedAction)))]
pub async fn report_action(
    api: Api,
    caller: Caller,
    Creation { body: new, attempt }: Creation<NewAction>,
) -> Result<(StatusCode, Json<ReportedAction>)> {
    caller.require(Role::Service)?;
    attempt.require_key()?;
    let now = caller.stamp.changed_at;
    let head = async |id| {
        let occurred_at = new.occurred_at.unwrap_or(now);
        let day = api.day_of(occurred_at);
        if occurred_at > shifted(now, CLOCK_SKEW) || day < oldest_online_day(api.day_of(now)) {
            let detail = format!("occurred_at: must be within the last {ONLINE_DAYS} days");
            return Err(Invalid::new("invalid_time", detail).into());
        }
        api.store.rulebook().await?.on(day).check_reportable(&new.action)?;
        Ok(GrantHead {
            id,
            user: new.user,
            action: new.action,
            amount: new.count.unwrap_or(1),
            occurred_at,
        })
    };
    let Grant { head, active, .. } = api.grant(&caller, &attempt, None, head).await?;
    let GrantHead { id, user, action, amount: count, occurred_at } = head;
    let day = api.day_of(occurred_at);
    let reported = ReportedAction { id, user, action, count, day, revoked: !active };
    Ok((StatusCode::ACCEPTED, Json(reported)))
}

/// Take a reported action back, for good. Needs `service`.
#[utoipa::path(delete, path = "/v1/points/actions/{id}", tag = "points", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Revoked, now or before")))]
pub async fn revoke_action(api: Api, caller: Caller, Id(id): Id<GrantId>) -> Result<StatusCode> {
    caller.require(Role::Service)?;
    let revoking = api.store.revise(api.store.load::<Grant>(&id).await?, &caller.stamp, |grant| {
        let grant = grant.filter(|grant| !grant.head.is_adjustment());
        let grant =
            grant.ok_or_else(|| Problem::not_found("action_not_found", "id: no such action"))?;
        Ok(Some(Grant { active: false, ..grant }))
    });
    revoking.await.map(|_| StatusCode::NO_CONTENT)
}
