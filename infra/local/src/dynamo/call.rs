//! A DynamoDB request: what it needs permission for, and which items it may write.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Context, Result};
use dynoxide::types::Item;
use serde::Deserialize;
use serde_json::Value;

use super::schema::Schema;
use crate::permissions::Access;

pub struct Call {
    pub(super) operation: String,
    pub(super) request: Value,
    pub accesses: Vec<Access>,
    pub writes: Vec<Write>,
    /// If this is set, the read is stale by that long.
    pub lag: Option<Duration>,
}

pub struct Write {
    pub table: String,
    pub(super) key: Item,
    pub(super) partition: String,
}

/// The part of a request that names one item, or one table or index to query.
struct Part<'a> {
    action: String,
    table: &'a str,
    item: Option<&'a Value>,
}

impl Call {
    pub(super) fn parse(
        operation: &str,
        mut request: Value,
        schemas: &BTreeMap<String, Schema>,
    ) -> Result<Self> {
        let mut accesses = Vec::new();
        let mut writes = Vec::new();
        for Part { action, table, item } in parts(operation, &request) {
            let schema =
                schemas.get(table).with_context(|| format!("there is no table `{table}`"))?;
            let key = item.map(Item::deserialize).transpose()?.map(|item| schema.key_of(&item));
            let partition_key = key.as_ref().and_then(|key| schema.partition_of(key));
            let is_write = ["PutItem", "UpdateItem", "DeleteItem", "BatchWriteItem"]
                .contains(&action.as_str());
            if let Some((key, partition)) = key.zip(partition_key.clone()).filter(|_| is_write) {
                writes.push(Write { table: table.to_owned(), key, partition });
            }
            // The store always uses this name for a query's partition.
            let queried =
                request.pointer("/ExpressionAttributeValues/:pk/S").and_then(Value::as_str);
            let partition_key = partition_key.or(queried.map(str::to_owned));
            let resource = match request.get("IndexName").and_then(Value::as_str) {
                Some(index) => format!("{table}/index/{index}"),
                None => table.to_owned(),
            };
            accesses.push(Access { action: format!("dynamodb:{action}"), resource, partition_key });
        }
        let fields = request.as_object_mut().context("the request is not an object")?;
        fields.insert("ReturnConsumedCapacity".to_owned(), "INDEXES".into());
        Ok(Self { operation: operation.to_owned(), request, accesses, writes, lag: None })
    }
}

fn parts<'a>(operation: &str, request: &'a Value) -> Vec<Part<'a>> {
    let elements = |list: Option<&'a Value>| list.and_then(Value::as_array).into_iter().flatten();
    let fields =
        |object: Option<&'a Value>| object.and_then(Value::as_object).into_iter().flatten();
    let item_in = |body: &'a Value| body.get("Key").or(body.get("Item"));
    let single = |action: String, body: &'a Value| {
        let table = body.get("TableName").and_then(Value::as_str).unwrap_or_default();
        Part { action, table, item: item_in(body) }
    };
    let batched = |table: &'a str, item| Part { action: operation.to_owned(), table, item };
    let tables = fields(request.get("RequestItems"));
    match operation {
        "BatchGetItem" => tables
            .flat_map(|(table, wanted)| {
                elements(wanted.get("Keys")).map(|key| batched(table, Some(key)))
            })
            .collect(),
        "BatchWriteItem" => tables
            .flat_map(|(table, writes)| {
                let bodies = elements(Some(writes)).flat_map(|write| fields(Some(write)));
                bodies.map(|(_, body)| batched(table, item_in(body)))
            })
            .collect(),
        // IAM judges a transaction by its actions, each as the call that it stands for.
        "TransactWriteItems" => elements(request.get("TransactItems"))
            .flat_map(|action| fields(Some(action)))
            .map(|(kind, body)| single(format!("{kind}Item"), body))
            .collect(),
        _ => vec![single(operation.to_owned(), request)],
    }
}
