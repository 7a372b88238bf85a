//! The degrade level, rate limits and the weights of hot comments.

use std::collections::BTreeMap;

use axum::Json;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Result, extract::Body};
use teahouse_domain::{
    Limit, LimitedAction,
    comments::CommentWeights,
    operations::{Controls, Degrade},
};
use utoipa::{
    PartialSchema, ToSchema,
    openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type},
};

use crate::settings::{adjust, current};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct DegradeSetting {
    level: Degrade,
}

/// Get the degrade level. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/degrade", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The level", body = DegradeSetting)))]
pub async fn get_degrade(api: Api, caller: Caller) -> Result<Json<DegradeSetting>> {
    Ok(Json(DegradeSetting { level: current::<Controls>(&api, &caller).await?.degrade }))
}

/// Set the degrade level, 0 to 3. It applies within five seconds. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/degrade", tag = "admin", security(("token" = [])),
    request_body = DegradeSetting, responses((status = 200, description = "The level", body = DegradeSetting)))]
pub async fn put_degrade(
    api: Api,
    caller: Caller,
    Body(setting): Body<DegradeSetting>,
) -> Result<Json<DegradeSetting>> {
    let set = |controls: &mut Controls| {
        controls.degrade = setting.level;
        Ok(())
    };
    adjust(&api, &caller, set).await?;
    Ok(Json(setting))
}

#[derive(Serialize, Deserialize)]
pub struct RateLimits(BTreeMap<LimitedAction, Option<Limit>>);

impl PartialSchema for RateLimits {
    fn schema() -> RefOr<Schema> {
        let add = |object: ObjectBuilder, action: LimitedAction| {
            let none = ObjectBuilder::new().schema_type(Type::Null);
            object.property(action.name(), OneOfBuilder::new().item(Limit::schema()).item(none))
        };
        let object = ObjectBuilder::new().description(Some("By action. Null is no limit."));
        LimitedAction::ALL.iter().copied().fold(object, add).into()
    }
}

impl ToSchema for RateLimits {}

impl From<Controls> for RateLimits {
    fn from(controls: Controls) -> Self {
        Self(LimitedAction::ALL.iter().map(|&action| (action, controls.limit(action))).collect())
    }
}

/// Get each user's rate limits. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/rate-limits", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The limits", body = RateLimits)))]
pub async fn get_rate_limits(api: Api, caller: Caller) -> Result<Json<RateLimits>> {
    Ok(Json(current::<Controls>(&api, &caller).await?.into()))
}

/// Change rate limits. An action that is left out keeps its limit. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/rate-limits", tag = "admin", security(("token" = [])),
    request_body = RateLimits, responses((status = 200, description = "The limits", body = RateLimits)))]
pub async fn put_rate_limits(
    api: Api,
    caller: Caller,
    Body(RateLimits(limits)): Body<RateLimits>,
) -> Result<Json<RateLimits>> {
    let set = |controls: &mut Controls| {
        limits.iter().try_for_each(|(action, limit)| controls.set_limit(*action, *limit))
    };
    Ok(Json(adjust(&api, &caller, set).await?.into()))
}

/// A field that is left out keeps its value.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct CommentWeightsEdit {
    #[schema(minimum = 0, maximum = 1000)]
    like_weight: Option<f64>,
    #[schema(minimum = 0, maximum = 1000)]
    reply_weight: Option<f64>,
    #[schema(minimum = 0.1, maximum = 1)]
    decay_base: Option<f64>,
}

/// Get the weights of hot comments. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/comment-ranking", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The weights", body = CommentWeights)))]
pub async fn get_comment_weights(api: Api, caller: Caller) -> Result<Json<CommentWeights>> {
    Ok(Json(current::<Controls>(&api, &caller).await?.weights()))
}

/// Change the weights of hot comments. Every thread is ranked again. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/comment-ranking", tag = "admin", security(("token" = [])),
    request_body = CommentWeightsEdit, responses((status = 200, description = "The weights", body = CommentWeights)))]
pub async fn put_comment_weights(
    api: Api,
    caller: Caller,
    Body(edit): Body<CommentWeightsEdit>,
) -> Result<Json<CommentWeights>> {
    let set = |controls: &mut Controls| {
        let before = controls.weights();
        controls.set_weights(CommentWeights {
            like_weight: edit.like_weight.unwrap_or(before.like_weight),
            reply_weight: edit.reply_weight.unwrap_or(before.reply_weight),
            decay_base: edit.decay_base.unwrap_or(before.decay_base),
        })
    };
    Ok(Json(adjust(&api, &caller, set).await?.weights()))
}
