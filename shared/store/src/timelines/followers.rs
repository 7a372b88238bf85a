//! Who gets an author's posts, and how: follower edges, delivery modes and pull lists.
//!
//! Edges and pull lists are copies, which workers make in any order and more than once. Each worker
//! writes what the source says and then reads the source again, until the two agree. So the last
//! write is always right, and a row can simply be deleted.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{UserId, people::Tie, timelines::Delivery};

use crate::{
    Backoff, Fact, Item, Listing, Order, Read, Record, Result, Store, item,
    keys::{self, Key, Table},
    plain_id, record,
};

pub(crate) const FOLLOWER: &str = "follower";
pub(crate) const PULL: &str = "pull";

/// A reader, and an author whom they may follow.
pub type FollowPair = (UserId, UserId);

/// One sixteenth of all authors. Together the shards list every author without a scan.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct AuthorShard(u8);

impl AuthorShard {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..keys::USER_SHARDS).map(Self)
    }

    pub fn authors(self) -> Listing<UserId> {
        Listing::new(keys::deliveries(self.0), Order::Ascending, plain_id).strongly()
    }
}

record!(Delivery, "delivery", |author: UserId| keys::deliveries(keys::shard_of(author))
    .key(author));

impl Fact for Delivery {}

impl Listing<UserId> {
    pub fn followers(author: &UserId) -> Self {
        Self::new(keys::followers(author), Order::Ascending, plain_id).strongly()
    }

    /// The authors whose outboxes `reader` reads in addition to the inbox.
    pub fn pulled_by(reader: &UserId) -> Self {
        Self::new(keys::pull_list(reader), Order::Ascending, plain_id)
    }
}

pub(crate) fn pull_key((reader, author): &FollowPair) -> Key {
    keys::pull_list(reader).key(author)
}

impl Store {
    /// Calls `copy` with the result of `is_on` until the fact stops changing, and returns that
    /// result.
    pub async fn mirror<T: Record, F: Future<Output = Result<()>>>(
        &self,
        id: &T::Id,
        is_on: impl Fn(&T) -> bool,
        copy: impl Fn(bool) -> F,
    ) -> Result<bool> {
        let mut copied = None;
        let mut backoff = Backoff::new();
        loop {
            let on = self.get::<T>(id, Read::Strong).await?.is_some_and(|fact| is_on(&fact));
            match copied.replace(on) {
                Some(before) if before == on => return Ok(on),
                Some(_) => backoff.wait("a fact kept changing").await?,
                None => {}
            }
            copy(on).await?;
        }
    }

    /// Copies a follow to the author's list of followers, and returns whether it is active.
    pub async fn sync_follower(&self, pair: &FollowPair) -> Result<bool> {
        let edge = keys::followers(&pair.1).key(&pair.0);
        let copy = |following: bool| {
            let (puts, deletes): (Vec<Item>, Vec<Key>) = match following {
                true => (vec![item::tagged(&edge, FOLLOWER)], Vec::new()),
                false => (Vec::new(), vec![edge.clone()]),
            };
            self.write_items(Table::Views, puts, deletes)
        };
        self.mirror(pair, |tie: &Tie| tie.following, copy).await
    }

    /// Updates pull lists, so that each names the author only if its reader follows a pulled one.
    pub async fn sync_pull_lists(&self, mut pairs: Vec<FollowPair>, now: Timestamp) -> Result<()> {
        let mut backoff = Backoff::new();
        while !pairs.is_empty() {
            let authors = BTreeSet::from_iter(pairs.iter().map(|(_, author)| author.clone()));
            let authors = Vec::from_iter(authors);
            let (ties, deliveries, rows) = tokio::try_join!(
                self.get_many::<Tie>(&pairs, Read::Strong),
                self.get_many::<Delivery>(&authors, Read::Strong),
                self.get_items(pairs.iter().map(pull_key).collect(), Read::Strong),
            )?;
            let is_wanted = |pair: &FollowPair| {
                ties.get(pair).is_some_and(|tie| tie.following)
                    && deliveries.get(&pair.1).is_some_and(|delivery| delivery.is_listed(now))
            };
            pairs.retain(|pair| is_wanted(pair) != rows.contains_key(&pull_key(pair)));
            if pairs.is_empty() {
                break;
            }
            let (stale, missing): (Vec<_>, Vec<_>) =
                pairs.iter().map(pull_key).partition(|key| rows.contains_key(key));
            let puts = missing.iter().map(|key| item::tagged(key, PULL)).collect();
            self.write_items(Table::Views, puts, stale).await?;
            backoff.wait("a pull list kept changing").await?;
        }
        Ok(())
    }
}
