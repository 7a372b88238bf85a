//! The caller's points and their ledger.

use axum::{Json, extract::State};
use serde::Serialize;
use teahouse_api::{
    Api, Caller, Result,
    extract::Query,
    paging::{Page, PageQuery, Pager},
};
use teahouse_domain::{levels::level_for, points::LedgerEntry, post::MAX_ATTACHMENTS, time::Day};
use teahouse_store::{Entry, Read, Slice, UserCounts};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct Points {
    /// Of settled days only.
    total: i64,
    level: usize,
    privileges: Privileges,
    /// What today would add to `total` if it ended now.
    today: i64,
    /// The parts of `today`.
    today_entries: Vec<LedgerEntry>,
}

#[derive(Serialize, ToSchema)]
struct Privileges {
    attachments_per_post: usize,
}

/// Get your points and level.
#[utoipa::path(get, path = "/v1/me/points", tag = "points", security(("token" = [])),
    responses((status = 200, description = "Your points", body = Points)))]
pub async fn get_points(State(api): State<Api>, caller: Caller) -> Result<Json<Points>> {
    let today = api.today();
    let (balance, (mut entries, _)) = tokio::try_join!(
        api.store.get::<UserCounts>(&caller.user, Read::Strong),
        api.store.ledger(&caller.user, today, 1),
    )?;
    entries.retain(|entry| entry.day == today);
    let total = balance.unwrap_or_default().points;
    Ok(Json(Points {
        total,
        level: level_for(total),
        privileges: Privileges { attachments_per_post: MAX_ATTACHMENTS },
        today: entries.iter().map(|entry| entry.points).sum(),
        today_entries: entries,
    }))
}

/// A day, and the last of its actions that was returned; `None` before the first.
type Place = (Day, Option<String>);

/// List what you earned on settled days, newest first.
#[utoipa::path(get, path = "/v1/me/points/ledger", tag = "points", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of the ledger", body = Page<LedgerEntry>)))]
pub async fn get_ledger(
    State(api): State<Api>,
    caller: Caller,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<LedgerEntry>>> {
    let mut pager = Pager::<_, Place>::new(&api, format!("ledger/{}", caller.user), &query)?;
    let balance = api.store.get::<UserCounts>(&caller.user, Read::Strong).await?;
    let Some(settled) = balance.and_then(|balance| balance.settled_through) else {
        return pager.finish().map(Json);
    };
    while let Some(wanted) = pager.wanted() {
        let (day, passed) = pager.after().cloned().unwrap_or((settled, None));
        let (entries, next_day) = api.store.ledger(&caller.user, day, wanted).await?;
        let entries = entries
            .into_iter()
            .filter(|entry| entry.day < day || Some(entry.action) > passed.as_deref())
            .map(|value| Entry { position: (value.day, Some(value.action.to_owned())), value });
        let resume_after = next_day.map(|day| (day, None));
        pager.take(Slice { entries: entries.collect(), resume_after }, Some)?;
    }
    pager.finish().map(Json)
}
