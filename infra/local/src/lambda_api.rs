//! The two calls of Lambda's own API that a function makes.

use anyhow::{Context, Result};
use axum::{
    Json,
    response::{IntoResponse, Response},
};
use serde_json::json;

use super::{
    Cloud,
    endpoint::{access, authorize},
};

const USUAL_QUOTA: u32 = 1_000;

pub async fn serve(cloud: &Cloud, caller: &str, path: &str, body: &[u8]) -> Result<Response> {
    if path.trim_end_matches('/').ends_with("/account-settings") {
        authorize(cloud, caller, access("lambda:GetAccountSettings", "*"))?;
        let quota = cloud.options.concurrency_quota.unwrap_or(USUAL_QUOTA);
        return Ok(Json(json!({ "AccountLimit": { "UnreservedConcurrentExecutions": quota } }))
            .into_response());
    }
    let id = path.strip_suffix("/invocations").and_then(|rest| rest.rsplit('/').next());
    let id = id.context("the local Lambda does not serve this call")?;
    authorize(cloud, caller, access("lambda:InvokeFunction", id))?;
    let mut functions = cloud.wiring.functions.iter();
    let (name, _) = functions.find(|(_, it)| it.id == id).context("no such function")?;
    let answer = cloud.invoke_within_invocation(name, str::from_utf8(body)?.to_owned()).await;
    // Lambda answers 200 for a function that fails, too.
    Ok(Json(answer.unwrap_or_else(|error| json!({ "errorMessage": error.to_string() })))
        .into_response())
}
