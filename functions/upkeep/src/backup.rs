//! Takes a backup: its ID, then every row, then every file.

use axum::Json;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Problem, Result, extract::Query};
use teahouse_domain::{
    Role,
    operations::{BackupId, BackupRecord, StackOrigin},
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{Entry, Slice, operations::ScanCursor};

use crate::{
    files,
    paged_scan::{PagedScan, ScanPage, ScanQuery},
};

const ROWS_PER_PAGE: u16 = 1_000;

/// What comes next, and after which row or file.
#[derive(Serialize, Deserialize)]
enum BackupCursor {
    Rows(Option<ScanCursor>),
    Files(Option<String>),
}

/// Back up every stored row and file, secrets of webhooks included. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/backup", tag = "import", security(("token" = [])), params(ScanQuery),
    responses((status = 200, description = "A page of the backup", body = ScanPage<BackupRecord>)))]
pub async fn back_up(
    api: Api,
    caller: Caller,
    Query(query): Query<ScanQuery>,
) -> Result<Json<ScanPage<BackupRecord>>> {
    caller.require(Role::Operator)?;
    let walk = PagedScan { api: &api, name: "backup".to_owned() };
    let page = match walk.place(&query)? {
        None => walk.whole(
            vec![BackupRecord::Backup(new_id(&api, &caller).await?)],
            Some(BackupCursor::Rows(None)),
        ),
        Some(BackupCursor::Rows(after)) => walk.fitting(rows(&api, after).await?),
        Some(BackupCursor::Files(after)) => {
            let (files, last) = files::page(&api, after.as_deref()).await?;
            walk.whole(files, last.map(|key| BackupCursor::Files(Some(key))))
        }
    };
    page.map(Json)
}

async fn new_id(api: &Api, caller: &Caller) -> Result<BackupId> {
    let fresh = new_trace_id();
    let naming = api.store.revise(api.store.load(&()).await?, &caller.stamp, |stored| {
        let mut origin: StackOrigin = stored.unwrap_or_default();
        if origin.is_being_restored() {
            let detail = "this stack holds only a part of a backup; import it again";
            return Err(Problem::conflict("restore_unfinished", detail));
        }
        origin.site.get_or_insert(fresh.clone());
        Ok(Some(origin))
    });
    let site = naming.await?.and_then(|origin| origin.site).unwrap_or(fresh);
    Ok(BackupId { site, taken_at: caller.stamp.changed_at })
}

async fn rows(
    api: &Api,
    after: Option<ScanCursor>,
) -> Result<Slice<Vec<BackupRecord>, BackupCursor>> {
    let Slice { entries, resume_after } = api.store.scan(after, ROWS_PER_PAGE).await?;
    let entries = entries.into_iter().map(|Entry { position, value: row }| {
        Ok(Entry {
            position: BackupCursor::Rows(Some(position)),
            value: Vec::from_iter(row.into_backup()?),
        })
    });
    let next =
        resume_after.map_or(BackupCursor::Files(None), |place| BackupCursor::Rows(Some(place)));
    Ok(Slice { entries: entries.collect::<Result<_>>()?, resume_after: Some(next) })
}
