//! Operators' routes, the health check and the OpenAPI document.

mod meta;
mod sections;

use teahouse_api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sections::put_section))
        .routes(routes!(meta::get_health))
        .routes(routes!(meta::get_openapi))
}
