//! The levels, and the hour of the push.

use axum::Json;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Result, extract::Body};
use teahouse_domain::{
    operations::Controls,
    points::{Levels, PushSettings},
};
use utoipa::ToSchema;

use crate::settings::{adjust, current};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct LevelSettings {
    levels: Levels,
}

/// Get the levels. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/levels", tag = "points", security(("token" = [])),
    responses((status = 200, description = "The levels", body = LevelSettings)))]
pub async fn get_levels(api: Api, caller: Caller) -> Result<Json<LevelSettings>> {
    Ok(Json(LevelSettings { levels: current::<Controls>(&api, &caller).await?.levels() }))
}

/// Replace the levels. Privileges hold within five seconds, and thresholds from the next day on
/// which a user earns. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/levels", tag = "points", security(("token" = [])),
    request_body = LevelSettings, responses((status = 200, description = "The levels", body = LevelSettings)))]
pub async fn put_levels(
    api: Api,
    caller: Caller,
    Body(settings): Body<LevelSettings>,
) -> Result<Json<LevelSettings>> {
    adjust(&api, &caller, |controls: &mut Controls| controls.set_levels(&settings.levels)).await?;
    Ok(Json(settings))
}

/// Get the hour of the daily push. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/points/push", tag = "points", security(("token" = [])),
    responses((status = 200, description = "The settings", body = PushSettings)))]
pub async fn get_push_settings(api: Api, caller: Caller) -> Result<Json<PushSettings>> {
    current(&api, &caller).await.map(Json)
}

/// Set the hour of the daily push. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/points/push", tag = "points", security(("token" = [])),
    request_body = PushSettings, responses((status = 200, description = "The settings", body = PushSettings)))]
pub async fn put_push_settings(
    api: Api,
    caller: Caller,
    Body(new): Body<PushSettings>,
) -> Result<Json<PushSettings>> {
    let set = |settings: &mut PushSettings| new.checked().map(|new| *settings = new);
    adjust(&api, &caller, set).await.map(Json)
}
