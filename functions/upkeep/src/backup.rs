//! Takes a backup: its ID, then every row, then every file.

use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Problem, Result, extract::Query};
use teahouse_domain::{
    backup::{BackupId, BackupRecord, Provenance},
    roles::Role,
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{Entry, ScanPlace, Slice};

use crate::{
    files,
    walk::{Stretch, Walk, WalkQuery},
};

const ROWS_PER_PAGE: u16 = 1_000;

/// What comes next, and after which row or file.
#[derive(Serialize, Deserialize)]
enum Place {
    Rows(Option<ScanPlace>),
    Files(Option<String>),
}

/// Back up every stored row and file, secrets of webhooks included. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/backup", tag = "import", security(("token" = [])), params(WalkQuery),
    responses((status = 200, description = "A page of the backup", body = Stretch<BackupRecord>)))]
pub async fn back_up(
    State(api): State<Api>,
    caller: Caller,
    Query(query): Query<WalkQuery>,
) -> Result<Json<Stretch<BackupRecord>>> {
    caller.require(Role::Operator)?;
    let walk = Walk { api: &api, name: "backup".to_owned() };
    let page = match walk.place(&query)? {
        None => walk.whole(
            vec![BackupRecord::Backup(new_id(&api, &caller).await?)],
            Some(Place::Rows(None)),
        ),
        Some(Place::Rows(after)) => walk.fitting(rows(&api, after).await?),
        Some(Place::Files(after)) => {
            let (files, last) = files::page(&api, after.as_deref()).await?;
            walk.whole(files, last.map(|key| Place::Files(Some(key))))
        }
    };
    page.map(Json)
}

async fn new_id(api: &Api, caller: &Caller) -> Result<BackupId> {
    let fresh = new_trace_id();
    let naming = api.store.revise(api.store.load(&()).await?, &caller.stamp, |stored| {
        let mut provenance: Provenance = stored.unwrap_or_default();
        if provenance.is_being_restored() {
            return Err(Problem::conflict(
                "restore_unfinished",
                "this stack holds only a part of a backup; import it again",
            ));
        }
        provenance.site.get_or_insert(fresh.clone());
        Ok(Some(provenance))
    });
    let site = naming.await?.and_then(|provenance| provenance.site).unwrap_or(fresh);
    Ok(BackupId { site, taken_at: caller.stamp.changed_at })
}

async fn rows(api: &Api, after: Option<ScanPlace>) -> Result<Slice<Vec<BackupRecord>, Place>> {
    let Slice { entries, resume_after } = api.store.scan(after, ROWS_PER_PAGE).await?;
    let entries = entries.into_iter().map(|Entry { position, value: row }| {
        Ok(Entry {
            position: Place::Rows(Some(position)),
            value: Vec::from_iter(row.into_backup()?),
        })
    });
    let next = resume_after.map_or(Place::Files(None), |place| Place::Rows(Some(place)));
    Ok(Slice { entries: entries.collect::<Result<_>>()?, resume_after: Some(next) })
}
