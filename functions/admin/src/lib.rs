//! Operators' routes, the health check and the OpenAPI document.

mod meta;
mod ranking;
mod sections;
mod settings;

use teahouse_api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(sections::put_section))
        .routes(routes!(settings::get_timeline_settings, settings::put_timeline_settings))
        .routes(routes!(settings::get_attachment_settings, settings::put_attachment_settings))
        .merge(ranking::routes())
        .routes(routes!(meta::get_health))
        .routes(routes!(meta::get_openapi))
}
