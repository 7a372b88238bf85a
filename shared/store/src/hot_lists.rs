//! Hot lists: immutable snapshots, one of them current.
//!
//! The current snapshot has a fixed key and never expires. Before it is replaced it is copied to
//! a key of its own, where cursors find it for a while longer.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::{ID_BYTES, PostId, SectionId},
    ranking::{Candidate, HotList, Scope},
};

use crate::{
    Listing, Order, Position, Read, Result, Store, StoreError,
    counts::{COMMENTS, LIKES},
    error::Pace,
    item::{self, Item, number, number_at},
    keys::{self, EXPIRES_AT, Table},
};

const SNAPSHOT: &str = "hot_list";
const CURRENT: &str = "current";
const KEPT_AFTER_REPLACEMENT: SignedDuration = SignedDuration::from_hours(1);
const ENTRY_BYTES: usize = ID_BYTES + size_of::<f64>();

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    /// Counts up from 1 within a scope.
    pub version: u64,
    pub ranked_at: Timestamp,
    /// Each post's ID and then its score, big-endian.
    #[serde(with = "serde_bytes")]
    entries: Vec<u8>,
}

impl Snapshot {
    /// Best first.
    pub fn posts(&self) -> impl Iterator<Item = (PostId, f64)> {
        self.entries.chunks_exact(ENTRY_BYTES).filter_map(|entry| {
            let (id, score) = entry.split_first_chunk()?;
            Some((PostId(*id), f64::from_be_bytes(score.try_into().ok()?)))
        })
    }
}

impl Listing<Candidate> {
    /// A section's published posts with their counts, oldest first.
    pub fn candidates(section: &SectionId) -> Self {
        let decode = |position: &Position, item: Item| {
            let (id, created_at) = position
                .timed_id()
                .zip(position.time())
                .ok_or(StoreError::Malformed("candidate"))?;
            let [likes, comments] =
                [LIKES, COMMENTS].map(|name| number_at(&item, name).unwrap_or(0));
            Ok(Some(Candidate { id, created_at, likes, comments }))
        };
        Self::new(keys::section_posts(section), Order::Ascending, decode)
    }
}

impl Store {
    pub async fn current_hot_list(&self, scope: &Scope, read: Read) -> Result<Option<Snapshot>> {
        let item = self.get_item(&keys::hot_lists(scope).key(CURRENT), read).await?;
        item.map(|item| item::decode(SNAPSHOT, item)).transpose()
    }

    /// The snapshot that a cursor pins, or `None` once it has expired.
    pub async fn hot_list(
        &self,
        scope: &Scope,
        version: u64,
        now: Timestamp,
    ) -> Result<Option<Snapshot>> {
        let current = self.current_hot_list(scope, Read::Strong).await?;
        if let Some(current) = current.filter(|snapshot| snapshot.version == version) {
            return Ok(Some(current));
        }
        let item = self.get_item(&keys::hot_lists(scope).key(version), Read::Strong).await?;
        // DynamoDB goes on serving an expired item until it gets round to deleting it.
        item.filter(|item| number_at(item, EXPIRES_AT) > Some(now.as_second()))
            .map(|item| item::decode(SNAPSHOT, item))
            .transpose()
    }

    pub async fn replace_hot_list(
        &self,
        scope: &Scope,
        list: &HotList,
        now: Timestamp,
    ) -> Result<()> {
        let partition = keys::hot_lists(scope);
        let entries = list.posts().iter();
        let entries =
            entries.flat_map(|post| post.id.0.into_iter().chain(post.score.to_be_bytes()));
        let mut next = Snapshot { version: 0, ranked_at: now, entries: entries.collect() };
        let mut pace = Pace::new();
        loop {
            let current = self.current_hot_list(scope, Read::Strong).await?;
            let replaced = current.as_ref().map_or(0, |snapshot| snapshot.version);
            if let Some(current) = current.filter(|snapshot| !snapshot.entries.is_empty()) {
                let mut copy = item::encode(&partition.key(replaced), SNAPSHOT, &current)?;
                let expiry = now.as_second() + KEPT_AFTER_REPLACEMENT.as_secs();
                copy.insert(EXPIRES_AT.to_owned(), number(expiry));
                self.write_items(Table::Views, vec![copy], Vec::new()).await?;
            }
            next.version = replaced + 1;
            let key = partition.key(CURRENT);
            if self.put_over(&key, replaced, item::encode(&key, SNAPSHOT, &next)?).await?.is_ok() {
                return Ok(());
            }
            pace.wait("a hot list kept changing").await?;
        }
    }
}
