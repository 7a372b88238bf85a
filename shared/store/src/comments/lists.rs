//! Lists of comments. A busy list is "spread" from one partition over sixteen shards.
//!
//! The transaction that first writes to the other shards also marks the list as spread, and shard 0
//! is always read. So no writer needs to know what another has done.

use std::collections::{BTreeMap, HashSet};

use aws_sdk_dynamodb::types::AttributeValue;
use futures::future::try_join_all;
use jiff::Timestamp;
use serde::Deserialize;
use teahouse_domain::{
    CircleId, CommentId, PostId, UserId,
    comments::{CommentList, HOT_BATCH_ENTRIES, size_worth_spreading},
    counting::CountChange,
};

use super::HotPointer;
use crate::{
    COMMENTS, CircleCounts, CommentCounts, Edit, Entry, Item, Listing, Merge, Order, Position,
    PostCounts, REPLIES, Read, Record, Result, SiteState, Slice, Store, StoreError,
    comments::CommentRow,
    decode,
    keys::{self, CARD_PK, COMMENT_SHARDS, Index, Key, Partition},
    number_at, plain_id, record, timed_id,
};

const SPREAD: &str = "spread";

/// What a reader needs to know about a list. It is in the row that counts the list's comments.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct ListState {
    pub spread: bool,
    pub hot: Option<HotPointer>,
}

record!(ListState, "list_state", |list: CommentList| ListHeader::of(list).key);

pub(crate) struct ListHeader {
    pub key: Key,
    pub kind: &'static str,
    /// The attribute that tells how large the list is.
    size: &'static str,
}

impl ListHeader {
    pub fn of(list: &CommentList) -> Self {
        fn head<T: Record>(id: &T::Id, size: &'static str) -> ListHeader {
            ListHeader { key: T::key(id), kind: T::TYPE, size }
        }
        match list {
            CommentList::Thread(post) => head::<PostCounts>(post, COMMENTS),
            CommentList::Circle(post, id) => head::<CircleCounts>(&(*post, id.clone()), COMMENTS),
            CommentList::Replies(parent) => head::<CommentCounts>(parent, REPLIES),
        }
    }
}

/// The lists to which one batch writes so many entries that they need all their shards.
#[derive(Debug, Default)]
pub struct BusyLists(HashSet<CommentList>);

impl BusyLists {
    pub fn includes(&self, list: &CommentList) -> bool {
        self.0.contains(list)
    }

    pub(crate) fn partition(&self, list: &CommentList, comment: CommentId) -> Partition {
        keys::list_shard(list, if self.0.contains(list) { keys::busy_shard(comment) } else { 0 })
    }

    pub(crate) fn marks(&self, step: &CountChange) -> impl Iterator<Item = (Key, Edit)> {
        step.lists().into_iter().filter(|list| self.0.contains(list)).map(|list| {
            let ListHeader { key, kind, .. } = ListHeader::of(&list);
            (key, Edit::of(kind).set(SPREAD, AttributeValue::Bool(true)))
        })
    }
}

fn shards(list: &CommentList, spread: bool) -> impl Iterator<Item = Partition> {
    (0..if spread { COMMENT_SHARDS } else { 1 }).map(|shard| keys::list_shard(list, shard))
}

/// A comment that a list names, with as much as the list knows about it.
#[derive(Debug, Clone)]
pub struct CommentEntry {
    pub id: CommentId,
    pub created_at: Option<Timestamp>,
    pub row: Option<CommentRow>,
}

impl From<CommentId> for CommentEntry {
    fn from(id: CommentId) -> Self {
        Self { id, created_at: None, row: None }
    }
}

impl Slice<CommentId> {
    pub fn into_entries(self) -> Slice<CommentEntry> {
        let entry = |Entry { position, value }: Entry<CommentId>| Entry {
            value: CommentEntry { created_at: position.time(), ..value.into() },
            position,
        };
        Slice {
            entries: self.entries.into_iter().map(entry).collect(),
            resume_after: self.resume_after,
        }
    }
}

fn entry(position: &Position, item: Item) -> Result<Option<CommentEntry>> {
    let id = position.timed_id().ok_or(StoreError::Malformed("list entry"))?;
    // Only one of the indexes holds more than keys.
    let row = item.contains_key(CARD_PK).then(|| decode(CommentRow::TYPE, item)).transpose()?;
    Ok(Some(CommentEntry { id, created_at: position.time(), row }))
}

/// One list of comments, in one order.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommentListing {
    pub list: CommentList,
    pub order: Order,
}

impl CommentListing {
    pub fn replies(parent: CommentId) -> Self {
        Self { list: CommentList::Replies(parent), order: Order::Ascending }
    }

    /// A name that is unique to this list and order. Cursors are bound to it.
    pub fn name(&self) -> String {
        format!("{}/{:?}", keys::list_name(&self.list), self.order)
    }

    /// The comments of `user` in this list, published or not. For a circle, it covers the thread.
    pub fn own(&self, user: &UserId) -> Listing<CommentId> {
        Listing::new(keys::own_comments(&self.list, user), self.order, timed_id)
    }
}

impl Listing<CircleId> {
    pub fn circles(post: PostId) -> Self {
        Self::new(keys::circles(post), Order::Ascending, plain_id)
    }
}

impl Store {
    /// Finds the busy lists. It reads the size only of those that get many of the batch's entries.
    pub async fn busy_lists(&self, steps: &[CountChange]) -> Result<BusyLists> {
        let mut entries = BTreeMap::<CommentList, (i64, i64)>::new();
        for step in steps {
            let (_, origin) = step.subject.creation();
            for list in step.lists() {
                let (count, worth_it) = entries.entry(list).or_insert((0, i64::MAX));
                (*count, *worth_it) = (*count + 1, size_worth_spreading(origin).min(*worth_it));
            }
        }
        entries.retain(|_, (count, _)| *count >= HOT_BATCH_ENTRIES);
        let heads = self.get_items(entries.keys().map(ListState::key).collect(), Read::Eventual);
        let heads = heads.await?;
        entries.retain(|list, (count, worth_it)| {
            let ListHeader { key, size, .. } = ListHeader::of(list);
            heads.get(&key).and_then(|row| number_at(row, size)).unwrap_or(0) + *count >= *worth_it
        });
        Ok(BusyLists(entries.into_keys().collect()))
    }

    /// Reads up to `limit` published comments and tombstones after `after`, in one round trip.
    pub async fn list_comments(
        &self,
        listing: &CommentListing,
        spread: bool,
        site: &SiteState,
        after: Option<&Position>,
        limit: usize,
    ) -> Result<Slice<CommentEntry>> {
        let mut queries = Vec::new();
        for (nth, mut shard) in shards(&listing.list, spread).enumerate() {
            if !site.is_upgraded() && shard.index == Some(Index::Cards) {
                shard.index = Some(Index::List);
            }
            // The other shards fill evenly. If one has more than is read, the slice is shorter.
            let limit = if nth == 0 { limit } else { limit.min(limit / 5 + 2) };
            let shard = Listing::new(shard, listing.order, entry);
            queries.push(async move { self.list(&shard, after, limit).await });
        }
        Ok(Merge::of(listing.order, limit, try_join_all(queries).await?))
    }
}
