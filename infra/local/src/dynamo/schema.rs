//! Creates the template's tables, and knows their keys.

use std::{collections::BTreeMap, path::Path};

use anyhow::{Context, Result};
use dynoxide::{Database, types::Item};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::wiring::Table;

#[derive(Debug)]
pub struct Schema {
    key: KeySchema,
    pub indexes: Vec<Index>,
    pub expiry: Option<String>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Index {
    pub index_name: String,
    key_schema: KeySchema,
    projection: Projection,
}

/// The partition key, then the sort key.
type KeySchema = [KeyAttribute; 2];

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct KeyAttribute {
    attribute_name: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Projection {
    #[serde(default)]
    non_key_attributes: Vec<String>,
}

fn names(key: &KeySchema) -> impl Iterator<Item = &String> {
    key.iter().map(|attribute| &attribute.attribute_name)
}

fn pick<'a>(item: &Item, names: impl Iterator<Item = &'a String>) -> Item {
    names.filter_map(|name| Some((name.clone(), item.get(name)?.clone()))).collect()
}

fn partition(key: &KeySchema, item: &Item) -> Option<String> {
    let [partition, _] = key;
    item.get(&partition.attribute_name)?.clone().try_into().ok()
}

impl Schema {
    /// Creates the table, or the indexes that it lacks.
    pub fn create(database: &Database, name: &str, table: &Table) -> Result<Self> {
        let indexes = &table.global_secondary_indexes;
        if database.get_table_metadata(name)?.is_none() {
            let stream = table.stream_specification.as_ref().map(|stream| {
                json!({ "StreamEnabled": true, "StreamViewType": stream.get("StreamViewType") })
            });
            database.create_table(serde_json::from_value(json!({
                "TableName": name,
                "BillingMode": "PAY_PER_REQUEST",
                "AttributeDefinitions": table.attribute_definitions,
                "KeySchema": table.key_schema,
                "GlobalSecondaryIndexes": (!indexes.is_empty()).then_some(indexes),
                "StreamSpecification": stream,
            }))?)?;
        }
        let described =
            database.describe_table(serde_json::from_value(json!({ "TableName": name }))?)?;
        let present = described.table.global_secondary_indexes.unwrap_or_default();
        for index in indexes {
            if !present
                .iter()
                .any(|it| index.get("IndexName").is_some_and(|name| *name == it.index_name))
            {
                database.update_table(serde_json::from_value(json!({
                    "TableName": name,
                    "AttributeDefinitions": table.attribute_definitions,
                    "GlobalSecondaryIndexUpdates": [{ "Create": index }],
                }))?)?;
            }
        }
        Ok(Self {
            key: KeySchema::deserialize(&table.key_schema)?,
            indexes: serde_json::from_value(Value::from(indexes.clone()))?,
            expiry: table.time_to_live_specification.as_ref().map(|ttl| ttl.attribute_name.clone()),
        })
    }

    pub fn key_of(&self, item: &Item) -> Item {
        pick(item, names(&self.key))
    }

    pub fn partition_of(&self, item: &Item) -> Option<String> {
        partition(&self.key, item)
    }
}

/// An item as an index holds it.
#[derive(Debug, PartialEq)]
pub struct IndexEntry {
    pub partition: String,
    pub key: Item,
    included: Item,
}

impl Index {
    /// The item's entry in this index, or `None` if it lacks one of the index's keys.
    pub fn entry_of(&self, item: &Item) -> Option<IndexEntry> {
        let key = Some(pick(item, names(&self.key_schema))).filter(|key| key.len() == 2)?;
        let included = pick(item, self.projection.non_key_attributes.iter());
        Some(IndexEntry { partition: partition(&self.key_schema, item)?, key, included })
    }
}

/// The engine scans its stream log on every write unless it has this index, and never trims it.
pub fn index_and_trim_stream_log(
    database: &Path,
    handled: &BTreeMap<String, String>,
) -> Result<()> {
    /// The engine adds this to a stored sequence number to give it DynamoDB's 21 digits.
    const PUBLIC_OFFSET: i128 = 10_i128.pow(20);
    let connection = rusqlite::Connection::open(database)?;
    connection.execute_batch(
        "CREATE INDEX IF NOT EXISTS stream_seq
         ON _stream_records(table_name, CAST(sequence_number AS INTEGER))",
    )?;
    for (table, position) in handled {
        let position: i128 = position.parse().context("a saved stream position is not a number")?;
        // The record at the position is kept, because the engine numbers new records after it.
        connection.execute(
            "DELETE FROM _stream_records
             WHERE table_name = ?1 AND CAST(sequence_number AS INTEGER) < ?2",
            (table, i64::try_from(position - PUBLIC_OFFSET)?),
        )?;
    }
    Ok(())
}
