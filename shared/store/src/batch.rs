//! Batch reads and writes, which DynamoDB may finish only in part.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use aws_sdk_dynamodb::types::{DeleteRequest, KeysAndAttributes, PutRequest, WriteRequest};
use futures::{FutureExt, future::try_join_all};

use crate::{
    Read, Result, Store,
    error::Pace,
    item::{Item, string_at},
    keys::{Key, PK, SK, Table},
};

const GET_LIMIT: usize = 100;
const WRITE_LIMIT: usize = 25;

impl Store {
    pub(crate) async fn get_items(&self, keys: Vec<Key>, read: Read) -> Result<HashMap<Key, Item>> {
        // A repeated key would fail the whole call.
        let mut by_table = BTreeMap::<Table, Vec<Item>>::new();
        for key in BTreeSet::from_iter(keys) {
            by_table.entry(key.table).or_default().push(key.attributes());
        }
        let mut calls = Vec::new();
        for (&table, keys) in &by_table {
            for chunk in keys.chunks(GET_LIMIT) {
                calls.push(self.get_chunk(table, chunk.to_vec(), read));
            }
        }
        Ok(try_join_all(calls).await?.into_iter().flatten().collect())
    }

    async fn get_chunk(
        &self,
        table: Table,
        mut keys: Vec<Item>,
        read: Read,
    ) -> Result<Vec<(Key, Item)>> {
        let name = self.table_name(table);
        let (mut found, mut pace) = (Vec::new(), Pace::new());
        loop {
            let wanted = KeysAndAttributes::builder()
                .set_keys(Some(keys))
                .consistent_read(read == Read::Strong)
                .build()?;
            let output =
                self.client.batch_get_item().request_items(name, wanted).send().boxed().await?;
            let items = output.responses.into_iter().flat_map(HashMap::into_values).flatten();
            found.extend(items.filter_map(|item| {
                let (pk, sk) = (string_at(&item, PK)?.to_owned(), string_at(&item, SK)?.to_owned());
                Some((Key { table, pk, sk }, item))
            }));
            let leftovers = output.unprocessed_keys.into_iter().flat_map(HashMap::into_values);
            keys = leftovers.flat_map(|leftover| leftover.keys).collect();
            if keys.is_empty() {
                return Ok(found);
            }
            pace.wait("keys stayed unprocessed").await?;
        }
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
        let mut calls = Vec::new();
        for chunk in requests.chunks(WRITE_LIMIT) {
            calls.push(self.write_chunk(table, chunk.to_vec()));
        }
        try_join_all(calls).await.map(drop)
    }

    async fn write_chunk(&self, table: Table, mut requests: Vec<WriteRequest>) -> Result<()> {
        let mut pace = Pace::new();
        loop {
            let call =
                self.client.batch_write_item().request_items(self.table_name(table), requests);
            let leftovers = call.send().boxed().await?.unprocessed_items;
            requests = leftovers.into_iter().flat_map(HashMap::into_values).flatten().collect();
            if requests.is_empty() {
                return Ok(());
            }
            pace.wait("items stayed unprocessed").await?;
        }
    }
}
