//! Outboxes, inboxes and follower edges.
//!
//! A post writes its outbox row and then reads the edges; a follow writes its edge and then
//! reads the outbox. Both reads are strong, so at least one of the two sees the other.

use aws_sdk_dynamodb::types::AttributeValue;
use teahouse_domain::{
    ids::{PostId, UserId},
    relation::FollowHead,
};

use crate::{
    Listing, Order, Position, Result, Store,
    edit::Edit,
    item::{self, Item, number, string},
    keys::{self, Table},
    listing::timed_id,
};

impl Listing<PostId> {
    pub fn outbox(author: &UserId) -> Self {
        Self::new(keys::outbox(author), Order::Descending, timed_id).strongly()
    }

    pub fn inbox(reader: &UserId) -> Self {
        Self::new(keys::inbox(reader), Order::Descending, timed_id)
    }
}

fn inbox_row(reader: &UserId, author: &UserId, post: &Position) -> Item {
    let mut row = item::tagged(&keys::inbox(reader).key(post), "inbox_entry");
    row.insert("author".to_owned(), string(author));
    row
}

impl Store {
    /// Puts a post in its author's outbox and own inbox.
    pub async fn add_to_outbox(&self, author: &UserId, post: &Position) -> Result<()> {
        let outbox_row = item::tagged(&keys::outbox(author).key(post), "outbox_entry");
        self.put_items(Table::Views, vec![outbox_row, inbox_row(author, author, post)]).await
    }

    /// Puts each of an author's `posts` in each reader's inbox.
    pub async fn deliver(
        &self,
        author: &UserId,
        posts: &[Position],
        readers: &[UserId],
    ) -> Result<()> {
        let mut rows = Vec::new();
        for reader in readers {
            rows.extend(posts.iter().map(|post| inbox_row(reader, author, post)));
        }
        self.put_items(Table::Views, rows).await
    }

    /// Copies a version of a follow to the followed user's side, unless a later one is there.
    pub async fn record_follower(
        &self,
        follow: &FollowHead,
        version: u64,
        active: bool,
    ) -> Result<()> {
        let edit = Edit::of("follower")
            .advance("version", number(version))
            .set("active", AttributeValue::Bool(active));
        self.apply(&keys::followers(&follow.followed).key(&follow.follower), edit).await.map(drop)
    }
}
