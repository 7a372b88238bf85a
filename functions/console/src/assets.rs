//! The pages' files, which are built into the binary and served as they are written.

use axum::{
    extract::Path,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use rust_embed::Embed;

#[derive(Embed)]
#[folder = "web"]
struct Assets;

pub async fn serve(Path((folder, name)): Path<(String, String)>) -> Response {
    file::<Assets>(&format!("{folder}/{name}"))
}

pub fn file<Folder: Embed>(name: &str) -> Response {
    let Some(file) = Folder::get(name) else { return StatusCode::NOT_FOUND.into_response() };
    let kind = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/javascript; charset=utf-8",
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        // The age is short because file names stay the same from one release to the next.
        (header::CACHE_CONTROL, "public, max-age=300"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    (headers, file.data).into_response()
}
