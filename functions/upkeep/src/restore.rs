//! Restores a backup: checks that the stack has nothing to lose, clears it, and takes the records.

use axum::{Json, http::StatusCode};
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Problem, Result, extract::Body};
use teahouse_domain::{
    Invalid, Role,
    operations::{BackupId, BackupRecord, MAX_RESTORE_RECORDS, RestoreState, StackOrigin},
};
use teahouse_store::operations::{Row, ScanCursor};
use utoipa::ToSchema;

use crate::files;

/// This leaves room for the largest file in Base64.
pub const MAX_BODY_BYTES: usize = 5_500_000;
const ROWS_PER_PAGE: u16 = 1_000;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreRequest {
    backup: BackupId,
    /// From the previous answer.
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct RestoreProgress {
    state: RestoreState,
    /// To send with the next request.
    #[schema(required)]
    cursor: Option<String>,
}

/// Prepare the stack for a backup's records. Needs `operator`.
///
/// Repeat it while the state is `checking` or `clearing`. A stack is cleared, settings and sections
/// included, only if it has no content or only that of an earlier backup of the same site.
#[utoipa::path(put, path = "/v1/admin/restore", tag = "import", security(("token" = [])), request_body = RestoreRequest,
    responses((status = 200, description = "How far it has come", body = RestoreProgress)))]
pub async fn prepare_restore(
    api: Api,
    caller: Caller,
    Body(RestoreRequest { backup, cursor }): Body<RestoreRequest>,
) -> Result<Json<RestoreProgress>> {
    caller.require(Role::Operator)?;
    let origin: StackOrigin = api.store.settings().await?;
    let state = origin.state_of(&backup).unwrap_or(RestoreState::Checking);
    let name = format!("restore/{}/{}", backup.site, backup.taken_at);
    let place =
        cursor.map(|it| api.cursors.open::<(RestoreState, ScanCursor)>("cursor", &name, &it));
    // The answer that ended the last state may have been lost.
    let after = place.transpose()?.filter(|(walked, _)| *walked == state).map(|(_, after)| after);
    let (next_state, next) = match state {
        RestoreState::Checking => check(&api, &origin, &backup, after).await?,
        RestoreState::Clearing => clear(&api, after).await?,
        _ => (state, None),
    };
    if next_state != state && matches!(next_state, RestoreState::Clearing | RestoreState::Open) {
        advance(&api, &caller, &origin, StackOrigin::restoring(&backup, next_state)).await?;
    }
    let cursor = next.map(|next| api.cursors.seal(&name, &(state, next))).transpose()?;
    Ok(Json(RestoreProgress { state: next_state, cursor }))
}

async fn check(
    api: &Api,
    origin: &StackOrigin,
    backup: &BackupId,
    after: Option<ScanCursor>,
) -> Result<(RestoreState, Option<ScanCursor>)> {
    let rows = api.store.scan(after, ROWS_PER_PAGE).await?;
    for row in &rows.entries {
        if row.value.is_content(origin.replaceable_by(backup))? {
            let is_same_site = origin.site.as_ref() == Some(&backup.site);
            return Ok((
                if is_same_site { RestoreState::InUseBySameSite } else { RestoreState::InUse },
                None,
            ));
        }
    }
    let next = rows.resume_after.filter(|place| !place.is_past_facts());
    Ok((if next.is_some() { RestoreState::Checking } else { RestoreState::Clearing }, next))
}

async fn clear(api: &Api, after: Option<ScanCursor>) -> Result<(RestoreState, Option<ScanCursor>)> {
    let rows = api.store.scan(after, ROWS_PER_PAGE).await?;
    api.store.remove_rows(&rows.values()).await?;
    let next = rows.resume_after;
    Ok((if next.is_some() { RestoreState::Clearing } else { RestoreState::Open }, next))
}

async fn advance(api: &Api, caller: &Caller, from: &StackOrigin, to: StackOrigin) -> Result<()> {
    let advancing = api.store.revise(api.store.load(&()).await?, &caller.stamp, |stored| {
        let stored: StackOrigin = stored.unwrap_or_default();
        if stored == *from || stored == to { Ok(Some(to.clone())) } else { Err(not_open()) }
    });
    advancing.await.map(drop)
}

fn not_open() -> Problem {
    Problem::conflict(
        "restore_not_open",
        "backup: the stack is not ready for this backup's records",
    )
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RestoreBatch {
    backup: BackupId,
    /// Up to 500 rows and files.
    records: Vec<BackupRecord>,
    /// True ends the restore, after which the stack takes no more records.
    is_last: bool,
}

/// Store rows and files of the backup for which the stack is `open`. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/restore/records", tag = "import", security(("token" = [])), request_body = RestoreBatch,
    responses((status = 204, description = "Stored")))]
pub async fn restore_records(
    api: Api,
    caller: Caller,
    Body(RestoreBatch { backup, records, is_last }): Body<RestoreBatch>,
) -> Result<StatusCode> {
    caller.require(Role::Operator)?;
    if records.len() > MAX_RESTORE_RECORDS {
        let detail = format!("records: has {}; the limit is {MAX_RESTORE_RECORDS}", records.len());
        return Err(Invalid::new("too_many_records", detail).into());
    }
    let origin: StackOrigin = api.store.settings().await?;
    match origin.state_of(&backup) {
        Some(RestoreState::Open) => {}
        Some(RestoreState::Finished) if is_last => return Ok(StatusCode::NO_CONTENT),
        _ => return Err(not_open()),
    }
    let mut rows = Vec::new();
    let mut storing = Vec::new();
    for record in records {
        match record {
            BackupRecord::Row { table, item } => rows.push(Row::from_backup(&table, &item)?),
            BackupRecord::File { key, content } => storing.push(files::restore(&api, key, content)),
            BackupRecord::Backup(_) => {}
        }
    }
    try_join_all(storing).await?;
    api.store.restore_rows(rows).await?;
    if is_last {
        advance(&api, &caller, &origin, StackOrigin::restoring(&backup, RestoreState::Finished))
            .await?;
    }
    Ok(StatusCode::NO_CONTENT)
}
