//! The topics by which comments are labelled.

use std::collections::BTreeMap;

use axum::Json;
use serde::Deserialize;
use teahouse_api::{Api, Caller, Result, extract::Body};
use teahouse_domain::{Role, TopicName, moderation::AuditAction, semantics::Topics};
use utoipa::ToSchema;

use crate::save;

/// Get the topics and their examples. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/topics", tag = "encoder", security(("token" = [])),
    responses((status = 200, description = "The topics", body = Topics)))]
pub async fn get_topics(api: Api, caller: Caller) -> Result<Json<Topics>> {
    caller.require(Role::Operator)?;
    Ok(Json(api.store.settings().await?))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTopics {
    /// By name, texts that are typical of the topic: at most 20 topics, and 200 texts in all.
    #[schema(value_type = HashMap<String, Vec<String>>)]
    topics: BTreeMap<TopicName, Vec<String>>,
    #[schema(minimum = 0, maximum = 1, default = 0.25)]
    min_likeness: Option<f32>,
}

/// Replace the topics. Earlier comments keep their labels until a backfill. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/topics", tag = "encoder", security(("token" = [])),
    request_body = NewTopics, responses((status = 200, description = "The topics", body = Topics)))]
pub async fn put_topics(
    api: Api,
    caller: Caller,
    Body(new): Body<NewTopics>,
) -> Result<Json<Topics>> {
    caller.require(Role::Operator)?;
    let min_likeness = new.min_likeness.unwrap_or(Topics::default().min_likeness);
    let topics = Topics { topics: new.topics, min_likeness };
    topics.check()?;
    let names = serde_json::to_string(&Vec::from_iter(topics.topics.keys())).ok();
    save(&api, &caller, caller.audited(AuditAction::SetTopics, "topics", names), &topics).await?;
    Ok(Json(topics))
}
