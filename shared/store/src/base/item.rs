//! Converts between DynamoDB items and Rust values, and reads items by key.

use std::{collections::HashMap, fmt::Display, hash::Hash};

use aws_sdk_dynamodb::types::AttributeValue;
use futures::FutureExt;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Read, Result, Store, StoreError, keys::Key};

pub type Item = HashMap<String, AttributeValue>;

pub const TYPE: &str = "type";
pub const FORMAT: &str = "format";
/// The newest format that this release reads. Raise it only for a change that older readers would
/// misread. A new field is not one.
pub const CURRENT_FORMAT: u64 = 2;

/// The format in which rows of this type are written. Format 2 changed only the rows with cards.
pub fn format_of(kind: &str) -> AttributeValue {
    number(if matches!(kind, "card" | "comment_counts") { 2 } else { 1 })
}

/// An item that is read by its ID.
pub trait Record: DeserializeOwned + Send {
    type Id: Clone + Eq + Hash + Send + Sync;
    /// The item's `type` tag.
    const TYPE: &'static str;

    fn key(id: &Self::Id) -> Key;
}

pub fn string(value: impl Display) -> AttributeValue {
    AttributeValue::S(value.to_string())
}

pub fn number(value: impl Display) -> AttributeValue {
    AttributeValue::N(value.to_string())
}

pub fn string_at<'a>(item: &'a Item, name: &str) -> Option<&'a str> {
    item.get(name)?.as_s().ok().map(String::as_str)
}

pub fn number_at<T: std::str::FromStr>(item: &Item, name: &str) -> Option<T> {
    item.get(name)?.as_n().ok()?.parse().ok()
}

/// An item with nothing but its key and tags.
pub fn tagged(key: &Key, kind: &'static str) -> Item {
    let mut item = key.attributes();
    item.insert(TYPE.to_owned(), string(kind));
    item.insert(FORMAT.to_owned(), format_of(kind));
    item
}

pub fn encode(key: &Key, kind: &'static str, value: &impl Serialize) -> Result<Item> {
    let mut item: Item = serde_dynamo::to_item(value).map_err(|_| StoreError::Malformed(kind))?;
    item.retain(|_, value| !value.is_null());
    item.extend(tagged(key, kind));
    Ok(item)
}

/// Parses a value that is stored as part of a key.
pub fn from_text<T: DeserializeOwned>(text: &str) -> Option<T> {
    serde_dynamo::from_attribute_value(string(text)).ok()
}

pub fn attribute(kind: &'static str, value: &impl Serialize) -> Result<AttributeValue> {
    serde_dynamo::to_attribute_value(value).map_err(|_| StoreError::Malformed(kind))
}

pub fn check_format(kind: &'static str, item: &Item) -> Result<()> {
    match number_at(item, FORMAT) {
        Some(format) if format > CURRENT_FORMAT => Err(StoreError::NewerFormat(kind, format)),
        _ => Ok(()),
    }
}

pub fn decode<T: DeserializeOwned>(kind: &'static str, item: Item) -> Result<T> {
    check_format(kind, &item)?;
    serde_dynamo::from_item(item).map_err(|_| StoreError::Malformed(kind))
}

impl Store {
    pub async fn get<T: Record>(&self, id: &T::Id, read: Read) -> Result<Option<T>> {
        self.get_item(&T::key(id), read).await?.map(|item| decode(T::TYPE, item)).transpose()
    }

    /// Reads records in one batch. Absent ones are left out, and IDs may repeat.
    pub async fn get_many<T: Record>(
        &self,
        ids: &[T::Id],
        read: Read,
    ) -> Result<HashMap<T::Id, T>> {
        let ids: HashMap<Key, &T::Id> = ids.iter().map(|id| (T::key(id), id)).collect();
        let items = self.get_items(ids.keys().cloned().collect(), read).await?;
        let found = items.into_iter().filter_map(|(key, item)| Some((*ids.get(&key)?, item)));
        found.map(|(id, item)| Ok((id.clone(), decode(T::TYPE, item)?))).collect()
    }

    pub(crate) async fn get_item(&self, key: &Key, read: Read) -> Result<Option<Item>> {
        let request = self.client.get_item().table_name(self.table_name(key.table));
        let request = request.set_key(Some(key.attributes())).consistent_read(read == Read::Strong);
        Ok(request.send().boxed().await?.item)
    }
}
