//! Holds the rows and files of a backup in a temporary database, and restores them.

use std::fmt;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Method;
use rusqlite::{Connection, params};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use teahouse_client::{Client, output};
use teahouse_domain::operations::{BackupId, BackupRecord, RestoreState};
use teahouse_operate::verify;
use teahouse_store::operations::Row;

const BATCHES_AT_ONCE: usize = 4;
const RECORDS_PER_BATCH: usize = 200;
/// A larger record is sent by itself.
const BYTES_PER_BATCH: usize = 2_000_000;

/// The file's `backup` record.
#[derive(Deserialize)]
struct Manifest {
    #[serde(flatten)]
    id: BackupId,
    records: u64,
}

pub struct Backup {
    database: Connection,
    manifest: Option<Manifest>,
    records: u64,
}

impl fmt::Display for Backup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let taken_at = self.manifest.as_ref().map(|it| it.id.taken_at).unwrap_or_default();
        write!(f, "The backup of {taken_at:.0}, with {} rows and files,", self.records)
    }
}

impl Backup {
    pub fn new() -> Result<Self> {
        let database = Connection::open("")?;
        database
            .execute_batch("CREATE TABLE records (is_running_job INTEGER, json TEXT); BEGIN")?;
        Ok(Self { database, manifest: None, records: 0 })
    }

    pub fn add(&mut self, fields: &Map<String, Value>) -> Result<()> {
        if fields.get("type") == Some(&json!("backup")) {
            let first = self.manifest.replace(Manifest::deserialize(fields)?);
            ensure!(first.is_none(), "the file holds a second backup; import one at a time");
            return Ok(());
        }
        let is_running_job = match BackupRecord::deserialize(fields)? {
            BackupRecord::Row { table, item } => {
                Row::from_backup(&table, &item)?.is_running_job()?
            }
            BackupRecord::File { .. } | BackupRecord::Backup(_) => false,
        };
        let mut insert = self.database.prepare_cached("INSERT INTO records VALUES (?, ?)")?;
        insert.execute(params![is_running_job, serde_json::to_string(fields)?])?;
        self.records += 1;
        Ok(())
    }

    /// Checks that the backup is complete. Returns `None` if the file holds none.
    pub fn checked(self) -> Result<Option<Self>> {
        let advice = "is the file cut short or edited? --content-only takes its content alone";
        let Some(Manifest { records, .. }) = self.manifest else {
            ensure!(self.records == 0, "the backup lacks its last line; {advice}");
            return Ok(None);
        };
        ensure!(
            records == self.records,
            "the backup has {} rows and files, and should have {records}; {advice}",
            self.records
        );
        Ok(Some(self))
    }

    /// Returns `Finished`, or the state that says why the stack cannot take it.
    pub async fn restore(&self, client: &Client) -> Result<RestoreState> {
        let id = &self.manifest.as_ref().context("the file holds no backup")?.id;
        match prepare(client, id).await? {
            RestoreState::Open => {}
            RestoreState::Finished => {
                output::print(format!("{self} has been restored already. Nothing was changed.\n"))?;
                return Ok(RestoreState::Finished);
            }
            in_use => return Ok(in_use),
        }
        let style = ProgressStyle::with_template(
            "Restoring {wide_bar} {human_pos}/{human_len}, {eta} left",
        )?;
        let progress = ProgressBar::new(self.records).with_style(style);
        for are_running_jobs in [false, true] {
            self.send_all(client, id, are_running_jobs, &progress).await?;
        }
        send(client, id, Vec::new(), true).await?;
        progress.finish_and_clear();
        output::print(format!(
            "{self} is restored. Its settings and sections have replaced this stack's.\n"
        ))?;
        // The site may have been in use while the backup was taken.
        verify::repair(client.clone())
            .await
            .context("checking it; run `teahouse verify --repair`")?;
        Ok(RestoreState::Finished)
    }

    async fn send_all(
        &self,
        client: &Client,
        id: &BackupId,
        are_running_jobs: bool,
        progress: &ProgressBar,
    ) -> Result<()> {
        let mut select =
            self.database.prepare("SELECT json FROM records WHERE is_running_job = ?")?;
        let mut records =
            select.query_map([are_running_jobs], |row| row.get::<_, String>(0))?.peekable();
        let batches = std::iter::from_fn(|| {
            let mut batch = vec![records.next()?];
            let size = |record: &rusqlite::Result<String>| record.as_ref().map_or(0, String::len);
            let mut bytes: usize = batch.iter().map(size).sum();
            while batch.len() < RECORDS_PER_BATCH
                && let Some(record) =
                    records.next_if(|record| bytes + size(record) <= BYTES_PER_BATCH)
            {
                bytes += size(&record);
                batch.push(record);
            }
            Some(batch)
        });
        let sending = stream::iter(batches).map(async |batch| {
            let records = batch.into_iter().map(|json| Ok(serde_json::from_str(&json?)?));
            let records = records.collect::<Result<Vec<Value>>>()?;
            progress.inc(records.len().try_into()?);
            send(client, id, records, false).await
        });
        sending.buffer_unordered(BATCHES_AT_ONCE).try_collect().await
    }
}

async fn prepare(client: &Client, id: &BackupId) -> Result<RestoreState> {
    #[derive(Deserialize)]
    struct Progress {
        state: RestoreState,
        cursor: Option<String>,
    }
    let mut cursor = None;
    loop {
        let request = json!({ "backup": id, "cursor": cursor });
        let progress = Progress::deserialize(
            client.json(Method::PUT, &["v1", "admin", "restore"], Some(&request)).await?,
        )?;
        if !matches!(progress.state, RestoreState::Checking | RestoreState::Clearing) {
            return Ok(progress.state);
        }
        cursor = progress.cursor;
    }
}

async fn send(client: &Client, id: &BackupId, records: Vec<Value>, is_last: bool) -> Result<()> {
    let batch = json!({ "backup": id, "records": records, "is_last": is_last });
    client.json(Method::POST, &["v1", "admin", "restore", "records"], Some(&batch)).await.map(drop)
}
