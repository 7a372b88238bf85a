//! DynamoDB and its streams, on an embedded engine over SQLite.

mod call;
mod capacity;
mod replica;
mod schema;

use std::{collections::BTreeMap, path::Path, sync::Arc, time::Duration};

use anyhow::{Context, Result, bail};
use dynoxide::{
    Database, DynoxideError,
    actions::{
        delete_item::DeleteItemRequest, get_records::GetRecordsRequest,
        get_shard_iterator::GetShardIteratorRequest, scan::ScanRequest,
    },
    types::Item,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::spawn_blocking;

use self::{
    capacity::Images,
    replica::{Change, Replica},
    schema::Schema,
};
use super::{meter::Consumed, wiring::Table};

pub use self::call::Call;

#[derive(Clone)]
pub struct Dynamo(Arc<Engine>);

struct Engine {
    /// The lock makes a write and the reading of its images one step.
    database: Mutex<Database>,
    replica: Option<Mutex<Replica>>,
    schemas: BTreeMap<String, Schema>,
}

impl Engine {
    fn replicate(&self, changes: impl IntoIterator<Item = Change>) -> Result<()> {
        self.replica.as_ref().map_or(Ok(()), |replica| replica.lock().follow(changes.into_iter()))
    }
}

fn open(path: &Path) -> Result<Database> {
    let database = Database::new(path.to_str().context("the data folder's path is not UTF-8")?)?;
    // Commits then survive a killed process, though not a power cut, and are far faster.
    database.enable_bulk_loading()?;
    Ok(database)
}

pub struct Answer {
    pub outcome: Result<Value, DynoxideError>,
    pub consumed: Consumed,
}

impl Dynamo {
    /// Opens the database. `handled` has each stream's saved position, and older records are
    /// dropped.
    pub fn open(
        path: &Path,
        tables: &BTreeMap<String, Table>,
        handled: &BTreeMap<String, String>,
        with_replica: bool,
    ) -> Result<Self> {
        let database = open(path)?;
        let mut schemas = BTreeMap::new();
        for (name, table) in tables {
            schemas.insert(name.clone(), Schema::create(&database, name, table)?);
        }
        schema::index_and_trim_stream_log(path, handled)?;
        let replica = with_replica.then(|| Replica::copy_of(path)).transpose()?.map(Mutex::new);
        Ok(Self(Arc::new(Engine { database: Mutex::new(database), replica, schemas })))
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.0.clone();
        spawn_blocking(move || work(&engine)).await?
    }

    /// Reads an SDK request.
    pub fn parse(&self, operation: &str, request: Value) -> Result<Call> {
        Call::parse(operation, request, &self.0.schemas)
    }

    pub async fn execute(&self, call: Call) -> Result<Answer> {
        self.blocking(move |engine| {
            let database = engine.database.lock();
            let mut images = Images::before(&database, &call.writes);
            let outcome = match engine.replica.as_ref().zip(call.lag) {
                Some((replica, lag)) => {
                    dispatch(replica.lock().behind_by(lag)?, &call.operation, call.request)?
                }
                None => dispatch(&database, &call.operation, call.request)?,
            };
            let consumed = match &outcome {
                Ok(response) if call.writes.is_empty() => capacity::of_read(response),
                Ok(response) => {
                    images.after(&database);
                    engine.replicate(images.changes())?;
                    images.share_out(response, &engine.schemas)
                }
                Err(error) => images.cost_of_failure(error),
            };
            Ok(Answer { outcome, consumed })
        })
        .await
    }

    /// Brings the replica up to date, for when the clock has moved by more than a second.
    pub fn catch_up(&self) -> Result<()> {
        self.0
            .replica
            .as_ref()
            .map_or(Ok(()), |replica| replica.lock().behind_by(Duration::ZERO).map(drop))
    }

    /// Stores a JSON array of items, unmetered and with no stream records.
    pub async fn preload(&self, table: &'static str, items: Vec<u8>) -> Result<()> {
        self.blocking(move |engine| {
            let items: Vec<Item> = serde_json::from_slice(&items)?;
            if let Some(replica) = &engine.replica {
                replica.lock().behind_by(Duration::ZERO)?.import_items(
                    table,
                    items.clone(),
                    Default::default(),
                )?;
            }
            engine.database.lock().import_items(table, items, Default::default())?;
            Ok(())
        })
        .await
    }

    /// Reads up to `limit` of a table's stream records, as Lambda would deliver them.
    pub async fn records(
        &self,
        table: &str,
        after: Option<String>,
        limit: usize,
    ) -> Result<Vec<Value>> {
        let start = GetShardIteratorRequest {
            stream_arn: format!("table/{table}/stream"),
            shard_id: dynoxide::streams::shard_id(table),
            shard_iterator_type: after
                .as_ref()
                .map_or("TRIM_HORIZON", |_| "AFTER_SEQUENCE_NUMBER")
                .into(),
            sequence_number: after,
        };
        self.blocking(move |engine| {
            let database = engine.database.lock();
            let shard_iterator =
                database.get_shard_iterator(start)?.shard_iterator.unwrap_or_default();
            let page =
                database.get_records(GetRecordsRequest { shard_iterator, limit: Some(limit) })?;
            page.records.iter().map(|record| Ok(serde_json::to_value(record)?)).collect()
        })
        .await
    }

    /// Deletes expired rows by the local clock. The engine's own sweep would use the system's time.
    pub async fn delete_expired(&self, now: Timestamp) -> Result<()> {
        self.blocking(move |engine| {
            for (table, schema) in &engine.schemas {
                let Some(attribute) = &schema.expiry else { continue };
                let mut resume_after = None;
                loop {
                    let mut scan: ScanRequest = serde_json::from_value(json!({
                        "TableName": table,
                        "FilterExpression": "#expiry < :now",
                        "ExpressionAttributeNames": { "#expiry": attribute },
                        "ExpressionAttributeValues": { ":now": { "N": now.as_second().to_string() } },
                        "Limit": 1_000,
                    }))?;
                    scan.exclusive_start_key = resume_after;
                    let database = engine.database.lock();
                    let page = database.scan(scan)?;
                    for item in page.items.into_iter().flatten() {
                        let key = schema.key_of(&item);
                        engine.replicate([Change { table: table.clone(), key: key.clone(), item: None }])?;
                        database.delete_item(DeleteItemRequest { table_name: table.clone(), key, ..Default::default() })?;
                    }
                    resume_after = page.last_evaluated_key;
                    if resume_after.is_none() {
                        break;
                    }
                }
            }
            Ok(())
        })
        .await
    }
}

fn dispatch(
    database: &Database,
    operation: &str,
    request: Value,
) -> Result<Result<Value, DynoxideError>> {
    macro_rules! run {
        ($method:ident) => {
            match database.$method(serde_json::from_value(request)?) {
                Ok(response) => Ok(serde_json::to_value(response)?),
                Err(error) => Err(error),
            }
        };
    }
    Ok(match operation {
        "BatchGetItem" => run!(batch_get_item),
        "BatchWriteItem" => run!(batch_write_item),
        "DeleteItem" => run!(delete_item),
        "GetItem" => run!(get_item),
        "PutItem" => run!(put_item),
        "Query" => run!(query),
        "Scan" => run!(scan),
        "TransactWriteItems" => run!(transact_write_items),
        "UpdateItem" => run!(update_item),
        _ => bail!("the local DynamoDB has no {operation}"),
    })
}
