//! Batch reads and writes, which DynamoDB may finish only in part.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aws_sdk_dynamodb::types::{DeleteRequest, KeysAndAttributes, PutRequest, WriteRequest};
use futures::{FutureExt, future::try_join_all};

use crate::{
    Backoff, Fact, Item, Read, Record, Result, Slot, Store, decode,
    keys::{Key, Table},
};

const GET_LIMIT: usize = 100;
const WRITE_LIMIT: usize = 25;

/// Records of any kinds and tables, to be read in one call.
#[derive(Default)]
pub struct BatchRequest(pub(crate) Vec<Key>);

impl BatchRequest {
    pub fn and<T: Record>(mut self, id: &T::Id) -> Self {
        self.0.push(T::key(id));
        self
    }
}

/// The records that a [`BatchRequest`] found. Each can be taken once.
pub struct BatchResult(pub(crate) HashMap<Key, Item>);

impl BatchResult {
    pub fn take<T: Record>(&mut self, id: &T::Id) -> Result<Option<T>> {
        self.0.remove(&T::key(id)).map(|item| decode(T::TYPE, item)).transpose()
    }

    pub fn slot<T: Fact>(&mut self, id: &T::Id) -> Result<Slot<T>> {
        let key = T::key(id);
        let item = self.0.remove(&key);
        Slot::holding(key, item)
    }
}

impl Store {
    pub async fn fetch(&self, wanted: BatchRequest, read: Read) -> Result<BatchResult> {
        self.get_items(wanted.0, read).await.map(BatchResult)
    }

    pub(crate) async fn get_items(&self, keys: Vec<Key>, read: Read) -> Result<HashMap<Key, Item>> {
        // A repeated key would fail the whole call.
        let keys = Vec::from_iter(BTreeSet::from_iter(keys));
        let calls = keys.chunks(GET_LIMIT).map(|chunk| self.get_chunk(chunk, read));
        Ok(try_join_all(calls).await?.into_iter().flatten().collect())
    }

    async fn get_chunk(&self, keys: &[Key], read: Read) -> Result<Vec<(Key, Item)>> {
        let mut open = BTreeMap::<Table, Vec<Item>>::new();
        for key in keys {
            open.entry(key.table).or_default().push(key.attributes());
        }
        let mut found = Vec::new();
        let mut backoff = Backoff::new();
        loop {
            let mut call = self.client.batch_get_item();
            for (&table, keys) in &mut open {
                let wanted = KeysAndAttributes::builder()
                    .set_keys(Some(std::mem::take(keys)))
                    .consistent_read(read == Read::Strong);
                call = call.request_items(self.table_name(table), wanted.build()?);
            }
            let output = call.send().boxed().await?;
            let mut responses = output.responses.unwrap_or_default();
            let mut leftovers = output.unprocessed_keys.unwrap_or_default();
            open.retain(|&table, keys| {
                let items = responses.remove(self.table_name(table)).into_iter().flatten();
                found.extend(items.filter_map(|item| Some((Key::of(table, &item)?, item))));
                keys.extend(
                    leftovers.remove(self.table_name(table)).into_iter().flat_map(|it| it.keys),
                );
                !keys.is_empty()
            });
            if open.is_empty() {
                return Ok(found);
            }
            backoff.wait("keys stayed unprocessed").await?;
        }
    }

    /// Reads facts with their versions, strongly. Absent ones are left out.
    pub(crate) async fn versioned<T: Fact>(&self, ids: &[T::Id]) -> Result<Vec<(T, u64)>> {
        let items = self.get_items(ids.iter().map(T::key).collect(), Read::Strong).await?;
        let fact = |item: Item| Ok((crate::version_of(&item), decode(T::TYPE, item)?));
        items.into_values().map(|item| fact(item).map(|(version, fact)| (fact, version))).collect()
    }

    /// Puts and deletes items with distinct keys, without conditions.
    pub(crate) async fn write_items(
        &self,
        table: Table,
        puts: Vec<Item>,
        deletes: Vec<Key>,
    ) -> Result<()> {
        let mut requests = Vec::new();
        for key in deletes {
            let delete = DeleteRequest::builder().set_key(Some(key.attributes())).build()?;
            requests.push(WriteRequest::builder().delete_request(delete).build());
        }
        for item in puts {
            let put = PutRequest::builder().set_item(Some(item)).build()?;
            requests.push(WriteRequest::builder().put_request(put).build());
        }
        let calls =
            requests.chunks(WRITE_LIMIT).map(|chunk| self.write_chunk(table, chunk.to_vec()));
        try_join_all(calls).await.map(drop)
    }

    pub(crate) async fn delete_key(&self, key: Key) -> Result<()> {
        self.write_items(key.table, Vec::new(), vec![key]).await
    }

    async fn write_chunk(&self, table: Table, mut requests: Vec<WriteRequest>) -> Result<()> {
        let mut backoff = Backoff::new();
        loop {
            let call =
                self.client.batch_write_item().request_items(self.table_name(table), requests);
            let leftovers = call.send().boxed().await?.unprocessed_items;
            requests = leftovers.into_iter().flat_map(HashMap::into_values).flatten().collect();
            if requests.is_empty() {
                return Ok(());
            }
            backoff.wait("items stayed unprocessed").await?;
        }
    }
}
