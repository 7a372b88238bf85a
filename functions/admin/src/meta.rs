//! Routes about the API itself.

use axum::{Json, http::header, response::IntoResponse};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Health {
    status: &'static str,
}

/// Check that the API answers.
#[utoipa::path(get, path = "/healthz", tag = "meta",
    responses((status = 200, description = "It does", body = Health)))]
pub async fn get_health() -> Json<Health> {
    Json(Health { status: "ok" })
}

/// Get this document.
#[utoipa::path(get, path = "/openapi.json", tag = "meta",
    responses((status = 200, description = "OpenAPI 3.1", body = Object)))]
pub async fn get_openapi() -> impl IntoResponse {
    // It covers every function's routes, so `teahouse openapi` generates it and a test checks it.
    ([(header::CONTENT_TYPE, "application/json")], include_str!("../openapi.json"))
}
