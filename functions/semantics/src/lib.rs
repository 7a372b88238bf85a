//! Operators' routes for the sentence encoder and its topics. `embed` runs the encoder itself.

mod encoder;
mod topics;

use axum::extract::DefaultBodyLimit;
use teahouse_api::{Api, Caller, MAX_UPLOAD_BYTES, Result, Routes};
use teahouse_store::{Fact, moderation::RelatedWrite};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(encoder::upload_encoder_part))
        .layer(DefaultBodyLimit::max(MAX_UPLOAD_BYTES))
        .routes(routes!(encoder::get_encoder, encoder::put_encoder, encoder::delete_encoder))
        .routes(routes!(encoder::backfill))
        .routes(routes!(topics::get_topics, topics::put_topics))
}

/// Replaces one kind of settings whole, and writes `audit` if that changes them.
async fn save<T: Fact<Id = ()> + Default>(
    api: &Api,
    caller: &Caller,
    audit: Vec<RelatedWrite>,
    settings: &T,
) -> Result<()> {
    let replace = |stored: &mut T| {
        stored.clone_from(settings);
        Ok(())
    };
    api.change_settings(caller, audit, replace).await.map(drop)
}
