//! Facts: versioned items, each changed by one conditional write.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::Delete;
use aws_sdk_dynamodb::{
    operation::put_item::PutItemError,
    types::{Put, ReturnValuesOnConditionCheckFailure, TransactWriteItem},
};
use futures::FutureExt;
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use teahouse_domain::{TraceId, days, shifted};

use crate::{
    Backoff, Commit, Item, Position, Read, Record, Result, Store, StoreError, item,
    keys::{EXPIRES_AT, Key, LIST_PK, LIST_SK, Partition, Table},
    number, number_at, string,
};

pub(crate) const VERSION: &str = "version";

pub trait Fact: Record + Serialize + Clone + PartialEq + Sync {
    /// How many days after its last change the fact expires, if it does.
    fn kept_days(&self) -> Option<i64> {
        None
    }

    /// The index partition and position under which the fact is listed, if it is.
    fn listed(&self) -> Option<(String, Position)> {
        None
    }

    /// The partitions of other indexes that also list the fact, at the same position.
    fn also_listed(&self) -> Vec<Partition> {
        Vec::new()
    }

    /// Runs after the fact has been written, to update copies that must not wait for a worker.
    /// A process can die before this, so the write's event must lead to the same result.
    fn after_write(
        &self,
        _before: Option<&Self>,
        _store: &Store,
        _stamp: &Stamp,
    ) -> impl Future<Output = Result<()>> + Send {
        async { Ok(()) }
    }
}

/// When a fact changed, and in which request.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stamp {
    pub changed_at: Timestamp,
    pub trace_id: TraceId,
}

/// What the store keeps beside a fact's own fields.
#[derive(Serialize, Deserialize)]
pub(crate) struct Envelope {
    pub version: u64,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// A fact's key, and the version that was stored there when it was read.
#[derive(Debug, Clone)]
pub struct Slot<T> {
    pub(crate) key: Key,
    stored: Option<(T, Item)>,
}

impl<T: Fact> Slot<T> {
    /// A slot that is assumed to be empty. If it is not, the write fails its condition and retries.
    pub fn vacant(id: &T::Id) -> Self {
        Self { key: T::key(id), stored: None }
    }

    pub(crate) fn holding(key: Key, item: Option<Item>) -> Result<Self> {
        let stored = item.map(|item| item::decode(T::TYPE, item.clone()).map(|fact| (fact, item)));
        Ok(Self { key, stored: stored.transpose()? })
    }

    pub fn fact(&self) -> Option<&T> {
        self.stored.as_ref().map(|(fact, _)| fact)
    }

    /// Whether a restore wrote it, and nothing has changed it since.
    pub fn is_as_restored(&self) -> bool {
        self.stored.as_ref().is_some_and(|(_, item)| is_as_restored(item))
    }

    pub fn version(&self) -> u64 {
        self.stored.as_ref().map_or(0, |(_, item)| version_of(item))
    }

    fn attributes_of(&self, fact: &T) -> Result<Item> {
        let mut item = item::encode(&self.key, T::TYPE, fact)?;
        if let Some((partition, position)) = fact.listed() {
            item.insert(LIST_PK.to_owned(), string(partition));
            item.insert(LIST_SK.to_owned(), string(position));
            let others = fact.also_listed().into_iter();
            item.extend(others.map(|other| (other.pk_name().to_owned(), string(other.pk))));
        }
        Ok(item)
    }

    pub(crate) fn successor(&self, fact: &T, stamp: &Stamp) -> Result<Item> {
        let mut item = Item::new();
        if let Some((old_fact, old_item)) = &self.stored {
            // Attributes that a newer release added survive a write by this one.
            let known = self.attributes_of(old_fact)?;
            let unknown = old_item.iter().filter(|(name, _)| !known.contains_key(*name));
            item.extend(unknown.map(|(name, value)| (name.clone(), value.clone())));
        }
        let envelope = Envelope { version: self.version() + 1, stamp: stamp.clone() };
        item.extend(item::encode(&self.key, T::TYPE, &envelope)?);
        item.extend(self.attributes_of(fact)?);
        let expiry = fact.kept_days().map(|kept| shifted(stamp.changed_at, days(kept)).as_second());
        item.extend(expiry.map(|second| (EXPIRES_AT.to_owned(), number(second))));
        Ok(item)
    }
}

impl Store {
    pub async fn load<T: Fact>(&self, id: &T::Id) -> Result<Slot<T>> {
        self.load_as(id, Read::Strong).await
    }

    pub async fn load_as<T: Fact>(&self, id: &T::Id, read: Read) -> Result<Slot<T>> {
        let key = T::key(id);
        let item = self.get_item(&key, read).await?;
        Slot::holding(key, item)
    }

    /// Passes the stored fact to `decide`, and stores and returns the result. Nothing is written if
    /// the result is `None` or unchanged.
    ///
    /// If another write got there first, `decide` runs again on the new fact. That other write may
    /// be this one with its reply lost, so `decide` must be idempotent.
    pub async fn revise<T: Fact, E: From<StoreError>>(
        &self,
        slot: Slot<T>,
        stamp: &Stamp,
        decide: impl Fn(Option<T>) -> Result<Option<T>, E>,
    ) -> Result<Option<T>, E> {
        let decide = |fact| decide(fact).map(|fact| (fact, Vec::new(), ()));
        Ok(self.revise_in_transaction(slot, stamp, decide).await?.0)
    }

    /// Like [`Self::revise`], but `decide` also returns other writes and a result of its own.
    pub(crate) async fn revise_in_transaction<T: Fact, R, E: From<StoreError>>(
        &self,
        mut slot: Slot<T>,
        stamp: &Stamp,
        decide: impl Fn(Option<T>) -> Result<(Option<T>, Vec<TransactWriteItem>, R), E>,
    ) -> Result<(Option<T>, R), E> {
        let before = slot.fact().cloned();
        let mut backoff = Backoff::new();
        let (decided, result) = loop {
            let (decided, related, result) = decide(slot.fact().cloned())?;
            let Some(fact) = decided.as_ref().filter(|&fact| Some(fact) != slot.fact()) else {
                break (decided, result);
            };
            match self.replace(&slot, fact, related, stamp).await? {
                Ok(()) => break (decided, result),
                Err(current) => slot = Slot::holding(slot.key, current)?,
            }
            backoff.wait("a fact kept changing").await?;
        };
        if let Some(fact) = decided.as_ref().filter(|&fact| Some(fact) != before.as_ref()) {
            fact.after_write(before.as_ref(), self, stamp).await?;
        }
        Ok((decided, result))
    }

    /// Writes the fact. If the slot has changed, it returns the item that is there now.
    async fn replace<T: Fact>(
        &self,
        slot: &Slot<T>,
        fact: &T,
        mut related: Vec<TransactWriteItem>,
        stamp: &Stamp,
    ) -> Result<Result<(), Option<Item>>> {
        if related.is_empty() {
            let guard = VersionGuard::expecting(slot.version());
            return self.put_guarded(&slot.key, guard, slot.successor(fact, stamp)?).await;
        }
        related.push(self.put(slot, fact, stamp)?);
        Ok(match self.transact(related).await? {
            Commit::Done => Ok(()),
            Commit::Stale => Err(self.get_item(&slot.key, Read::Strong).await?),
        })
    }

    /// Applies an idempotent `change` to a fact, if there is one.
    pub async fn amend<T: Fact>(
        &self,
        id: &T::Id,
        stamp: &Stamp,
        change: impl Fn(&mut T),
    ) -> Result<Option<T>> {
        let amend = |mut fact: Option<T>| {
            fact.iter_mut().for_each(&change);
            Ok(fact)
        };
        self.revise(self.load(id).await?, stamp, amend).await
    }

    /// Stores `fact` unless the slot is taken, and returns what the slot then holds.
    pub async fn create<T: Fact>(&self, slot: Slot<T>, stamp: &Stamp, fact: T) -> Result<T> {
        let keep_first =
            |first: Option<T>| Ok::<_, StoreError>(first.or_else(|| Some(fact.clone())));
        Ok(self.revise(slot, stamp, keep_first).await?.unwrap_or(fact))
    }

    /// The write of one fact, for use in a transaction.
    pub(crate) fn put<T: Fact>(
        &self,
        slot: &Slot<T>,
        fact: &T,
        stamp: &Stamp,
    ) -> Result<TransactWriteItem> {
        let guard = VersionGuard::expecting(slot.version());
        let put = Put::builder()
            .table_name(self.table_name(slot.key.table))
            .set_item(Some(slot.successor(fact, stamp)?))
            .condition_expression(guard.condition)
            .set_expression_attribute_names(Some(guard.names))
            .set_expression_attribute_values(guard.values);
        Ok(TransactWriteItem::builder().put(put.build()?).build())
    }

    /// The write of a row that has no condition, for use in a transaction.
    pub(crate) fn put_row(&self, table: Table, item: Item) -> Result<TransactWriteItem> {
        let put = Put::builder().table_name(self.table_name(table)).set_item(Some(item));
        Ok(TransactWriteItem::builder().put(put.build()?).build())
    }

    pub(crate) fn delete_row(&self, key: &Key) -> Result<TransactWriteItem> {
        let delete = Delete::builder().table_name(self.table_name(key.table));
        let delete = delete.set_key(Some(key.attributes())).build()?;
        Ok(TransactWriteItem::builder().delete(delete).build())
    }

    /// Stores `item` as `version`, unless that version or a later one is stored already.
    pub(crate) async fn put_if_newer(&self, key: &Key, version: u64, mut item: Item) -> Result<()> {
        item.insert(VERSION.to_owned(), number(version));
        self.put_guarded(key, VersionGuard::below(version), item).await.map(drop)
    }

    /// Reads an item of at least `version`. It reads strongly only if an eventual read is older.
    pub(crate) async fn get_at_least<T: DeserializeOwned>(
        &self,
        key: &Key,
        kind: &'static str,
        version: u64,
    ) -> Result<Option<T>> {
        for read in [Read::Eventual, Read::Strong] {
            let item = self.get_item(key, read).await?;
            if let Some(item) = item.filter(|item| number_at(item, VERSION) >= Some(version)) {
                return item::decode(kind, item).map(Some);
            }
        }
        Ok(None)
    }

    /// Writes an item. If the guard fails, it returns the item that is there now.
    async fn put_guarded(
        &self,
        key: &Key,
        guard: VersionGuard,
        item: Item,
    ) -> Result<Result<(), Option<Item>>> {
        let request = self
            .client
            .put_item()
            .table_name(self.table_name(key.table))
            .set_item(Some(item))
            .return_values_on_condition_check_failure(ReturnValuesOnConditionCheckFailure::AllOld)
            .condition_expression(guard.condition)
            .set_expression_attribute_names(Some(guard.names))
            .set_expression_attribute_values(guard.values);
        let mut backoff = Backoff::new();
        loop {
            let Err(error) = request.clone().send().boxed().await else { return Ok(Ok(())) };
            match error.as_service_error() {
                Some(PutItemError::ConditionalCheckFailedException(failed)) => {
                    return Ok(Err(failed.item.clone()));
                }
                Some(PutItemError::TransactionConflictException(_)) => {
                    backoff.wait("a fact stayed inside transactions").await?;
                }
                _ => return Err(error.into()),
            }
        }
    }
}

/// A condition on the version of the item that a put would replace.
struct VersionGuard {
    condition: &'static str,
    names: HashMap<String, String>,
    values: Option<Item>,
}

impl VersionGuard {
    fn expecting(version: u64) -> Self {
        let names = HashMap::from([("#version".to_owned(), VERSION.to_owned())]);
        if version == 0 {
            return Self { condition: "attribute_not_exists(#version)", names, values: None };
        }
        let values = Item::from([(":expected".to_owned(), number(version))]);
        Self { condition: "#version = :expected", names, values: Some(values) }
    }

    fn below(version: u64) -> Self {
        let condition = "attribute_not_exists(#version) OR #version < :expected";
        Self { condition, ..Self::expecting(version) }
    }
}

macro_rules! record {
    ($name:ty, $tag:literal, |$id:tt: $id_type:ty| $key:expr) => {
        impl $crate::Record for $name {
            type Id = $id_type;
            const TYPE: &'static str = $tag;

            fn key($id: &$id_type) -> $crate::keys::Key {
                $key
            }
        }
    };
}
pub(crate) use record;

/// The attribute with the version that a fact had when it was restored from a backup.
pub(crate) const RESTORED: &str = "restored";

pub(crate) fn version_of(item: &Item) -> u64 {
    number_at(item, VERSION).unwrap_or(0)
}

pub(crate) fn is_as_restored(item: &Item) -> bool {
    number_at(item, RESTORED) == Some(version_of(item))
}
