//! How the stack fits its AWS account, for `teahouse doctor`.

use axum::Json;
use futures::FutureExt;
use serde::Serialize;
use teahouse_api::{Api, Caller, Problem, Result};
use teahouse_domain::Role;
use utoipa::ToSchema;

/// Lambda runs one for each shard of a stream, and a small site's two streams have one each.
const RELAY_INSTANCES: u32 = 2;

#[derive(Serialize, ToSchema)]
pub struct Deployment {
    /// The Lambda instances that the account may run at once in this region, less those reserved.
    concurrency_quota: i32,
    /// The most that this stack's workers take.
    worker_instances: u32,
    /// Whether `AlertEmail` is set.
    has_alert_email: bool,
}

/// Get how the stack fits its AWS account. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/deployment", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The quota, and what the stack takes of it", body = Deployment)))]
pub async fn get_deployment(api: Api, caller: Caller) -> Result<Json<Deployment>> {
    caller.require(Role::Operator)?;
    let call = aws_sdk_lambda::Client::new(&api.host.sdk).get_account_settings().send().boxed();
    let account = call.await.map_err(|error| Problem::from(anyhow::Error::from(error)))?;
    let quota = account.account_limit.and_then(|limit| limit.unreserved_concurrent_executions);
    let queues = api.host.work_queues().map_err(Problem::internal)?;
    Ok(Json(Deployment {
        concurrency_quota: quota.ok_or_else(|| Problem::unavailable("Lambda gave no quota"))?,
        worker_instances: RELAY_INSTANCES + queues.iter().map(|queue| queue.workers).sum::<u32>(),
        has_alert_email: api.host.optional("HAS_ALERT_EMAIL").is_some(),
    }))
}
