//! Readers' reports of what they saw in a hot list.

use axum::http::StatusCode;
use serde::Deserialize;
use teahouse_api::{Api, Caller, Problem, Result, extract::Body, receipt::Receipt};
use teahouse_domain::ranking::{Impression, Reading, ReadingId};
use utoipa::ToSchema;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Impressions {
    /// The `receipt` of any page of the list.
    receipt: String,
    #[schema(max_items = 200)]
    items: Vec<Impression>,
}

/// Report posts that you saw in a hot list. It never affects a score, and can be repeated freely.
#[utoipa::path(post, path = "/v1/impressions", tag = "sections", security(("token" = [])),
    request_body = Impressions, responses((status = 204, description = "Stored")))]
pub async fn report_impressions(
    api: Api,
    caller: Caller,
    Body(Impressions { receipt, items }): Body<Impressions>,
) -> Result<StatusCode> {
    Impression::check_all(&items)?;
    let Receipt { scope, day, arm } = Receipt::open(&api, &caller.user, &receipt)?;
    if !items.is_empty() {
        let id = ReadingId { user: caller.user, scope, day };
        let slot = api.store.load::<Reading>(&id).await?;
        let stored = api.store.revise(slot, &caller.stamp, |reading| {
            let mut reading = reading.unwrap_or_else(|| Reading::blank(id.clone()));
            reading.add(arm.as_ref(), &items)?;
            Ok::<_, Problem>(Some(reading))
        });
        stored.await?;
    }
    Ok(StatusCode::NO_CONTENT)
}
