//! Exports, backups, restores and verification. Each request handles one page of a scan.
//!
//! No other function may scan a table.

mod backup;
mod export;
mod files;
mod own_data;
mod paged_scan;
mod restore;
mod verify;

use axum::extract::DefaultBodyLimit;
use teahouse_api::Routes;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(restore::restore_records))
        .layer(DefaultBodyLimit::max(restore::MAX_BODY_BYTES))
        .routes(routes!(restore::prepare_restore))
        .routes(routes!(backup::back_up))
        .routes(routes!(export::export_site))
        .routes(routes!(own_data::export_own_data))
        .routes(routes!(verify::gather_evidence))
        .routes(routes!(verify::repair_derived))
}
