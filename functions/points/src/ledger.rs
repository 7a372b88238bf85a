//! The ledger: the statements of the days that are still online.

use axum::Json;
use serde::Serialize;
use teahouse_api::{
    Api, Caller, Result,
    extract::Id,
    paging::{Page, PageQuery, Pager},
};
use teahouse_domain::{
    Day, UserId,
    points::{Action, Line, PointsDay, Statement, oldest_online_day},
};
use teahouse_store::{Entry, Listing, Slice};
use utoipa::ToSchema;

#[derive(Serialize, ToSchema)]
pub struct LedgerEntry {
    day: Day,
    #[serde(flatten)]
    line: Line,
}

/// List what you earned on the settled days of the last 100, newest first.
#[utoipa::path(get, path = "/v1/me/points/ledger", tag = "points", security(("token" = [])), params(PageQuery),
    responses((status = 200, description = "A page of the ledger", body = Page<LedgerEntry>)))]
pub async fn get_ledger(
    api: Api,
    caller: Caller,
    query: PageQuery,
) -> Result<Json<Page<LedgerEntry>>> {
    ledger_of(&api, &caller.user, &query).await.map(Json)
}

/// List a user's ledger. Needs `service` or `operator`.
#[utoipa::path(get, path = "/v1/users/{id}/points/ledger", tag = "points", security(("token" = [])),
    params(("id" = String, Path), PageQuery),
    responses((status = 200, description = "A page of the ledger", body = Page<LedgerEntry>)))]
pub async fn get_users_ledger(
    api: Api,
    caller: Caller,
    Id(user): Id<UserId>,
    query: PageQuery,
) -> Result<Json<Page<LedgerEntry>>> {
    super::check_may_read(&caller, &user)?;
    ledger_of(&api, &user, &query).await.map(Json)
}

/// A day, and the last of its actions that has been returned, if any.
type LedgerCursor = (Day, Option<Action>);

async fn ledger_of(api: &Api, user: &UserId, query: &PageQuery) -> Result<Page<LedgerEntry>> {
    let mut pager = Pager::<_, LedgerCursor>::new(api, format!("ledger/{user}"), query)?;
    let today = api.today();
    while let Some(wanted) = pager.wanted() {
        let (newest, passed) = pager.after().cloned().unwrap_or((today, None));
        let listing = Listing::points_days(user, oldest_online_day(today), newest);
        // One extra day is read, because the first may be today or already returned.
        let rows = api.store.list(&listing, None, wanted + 1).await?;
        let mut entries = Vec::new();
        let mut next_day = newest;
        for Entry { value: PointsDay { day, statement, .. }, .. } in rows.entries {
            let lines = statement.iter().flat_map(Statement::entries);
            for line in lines.filter(|line| day < newest || Some(&line.action) > passed.as_ref()) {
                let value = LedgerEntry { day, line: line.clone() };
                entries.push(Entry { position: (day, Some(line.action.clone())), value });
            }
            next_day = day.previous();
        }
        let resume_after = rows.resume_after.map(|_| (next_day, None));
        pager.take(Slice { entries, resume_after }, Some)?;
    }
    pager.finish()
}
