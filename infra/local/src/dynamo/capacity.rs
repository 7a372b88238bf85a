//! Attributes a call's consumed capacity to partition keys.
//!
//! DynamoDB reports units by table and index. Each total is divided among the keys that the call
//! changed there, going by the items' images before and after it.

use std::collections::BTreeMap;

use dynoxide::{
    Database, DynoxideError,
    actions::get_item::GetItemRequest,
    types::{ConsumedCapacity, Item, item_size, table_write_capacity_units},
};
use serde::Deserialize;
use serde_json::Value;

use super::{call::Write, replica::Change, schema::Schema};
use crate::meter::Consumed;

pub struct Images<'a>(Vec<Image<'a>>);

struct Image<'a> {
    write: &'a Write,
    old: Option<Item>,
    new: Option<Item>,
}

fn reported(response: &Value) -> Vec<ConsumedCapacity> {
    let one_or_many = match response.get("ConsumedCapacity") {
        Some(Value::Array(tables)) => tables.iter().collect(),
        single => Vec::from_iter(single),
    };
    one_or_many.into_iter().filter_map(|table| ConsumedCapacity::deserialize(table).ok()).collect()
}

pub fn of_read(response: &Value) -> Consumed {
    let read_units = reported(response).iter().map(|table| table.capacity_units).sum();
    Consumed { read_units, write_units: Vec::new() }
}

fn stored(database: &Database, write: &Write) -> Option<Item> {
    database
        .get_item(GetItemRequest {
            table_name: write.table.clone(),
            key: write.key.clone(),
            ..Default::default()
        })
        .ok()?
        .item
}

impl Image<'_> {
    fn units(&self) -> f64 {
        table_write_capacity_units(
            self.old.as_ref().map(item_size),
            self.new.as_ref().map(item_size),
        )
    }

    fn table_key(&self) -> String {
        format!("{} {}", self.write.table, self.write.partition)
    }
}

impl<'a> Images<'a> {
    pub fn before(database: &Database, writes: &'a [Write]) -> Self {
        Self(
            writes
                .iter()
                .map(|write| Image { write, old: stored(database, write), new: None })
                .collect(),
        )
    }

    pub fn after(&mut self, database: &Database) {
        for image in &mut self.0 {
            image.new = stored(database, image.write);
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = Change> {
        self.0.iter().map(|Image { write, new, .. }| Change {
            table: write.table.clone(),
            key: write.key.clone(),
            item: new.clone(),
        })
    }

    pub fn share_out(&self, response: &Value, schemas: &BTreeMap<String, Schema>) -> Consumed {
        let mut write_units = Vec::new();
        let mut share = |total: f64, weights: Vec<(String, f64)>| {
            let sum: f64 = weights.iter().map(|(_, weight)| weight).sum();
            write_units
                .extend(weights.into_iter().map(|(key, weight)| (key, total * weight / sum)));
        };
        for capacity in reported(response) {
            let table = &capacity.table_name;
            let images = || self.0.iter().filter(|image| image.write.table == *table);
            let mut own_units = capacity.capacity_units;
            for index in schemas.get(table).into_iter().flat_map(|schema| &schema.indexes) {
                let units = capacity
                    .global_secondary_indexes
                    .as_ref()
                    .and_then(|all| all.get(&index.index_name));
                let mut touched = Vec::new();
                for image in images() {
                    let [old, new] =
                        [&image.old, &image.new].map(|item| index.entry_of(item.as_ref()?));
                    if old != new {
                        // An index entry that keeps its key is rewritten, and one that moves is
                        // deleted and put.
                        let old =
                            old.filter(|old| new.as_ref().is_none_or(|new| new.key != old.key));
                        touched.extend(old.into_iter().chain(new).map(|entry| entry.partition));
                    }
                }
                if let Some(units) = units.filter(|_| !touched.is_empty()) {
                    own_units -= units.capacity_units;
                    let name = &index.index_name;
                    share(
                        units.capacity_units,
                        touched.iter().map(|key| (format!("{table}/{name} {key}"), 1.0)).collect(),
                    );
                }
            }
            share(own_units, images().map(|image| (image.table_key(), image.units())).collect());
        }
        Consumed { read_units: 0.0, write_units }
    }

    /// A failed condition is billed by the item's size, although its error reports nothing.
    pub fn cost_of_failure(&self, error: &DynoxideError) -> Consumed {
        let factor = match error {
            DynoxideError::ConditionalCheckFailedException(..) => 1.0,
            DynoxideError::TransactionCanceledException(..) => 2.0,
            _ => return Consumed::default(),
        };
        let write_units = self.0.iter().map(|image| (image.table_key(), factor * image.units()));
        Consumed { read_units: 0.0, write_units: write_units.collect() }
    }
}
