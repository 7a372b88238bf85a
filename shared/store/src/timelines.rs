//! Outboxes and inboxes.
//!
//! Both are sorted by when a post was written. A poll looks only a little way down, so a post that
//! arrives late also leaves an echo, at the time of its arrival.

use jiff::Timestamp;
use teahouse_domain::{
    ids::{PostId, UserId},
    post::PostHead,
    time::{days, shifted},
    timeline::{INBOX_WINDOW, Place},
};

use crate::{
    Listing, Order, Position, Read, Result, Store, StoreError,
    item::{self, Item, number, number_at, string, string_at},
    keys::{self, EXPIRES_AT, Key, PK, Partition, Table},
};

const INBOX_ENTRY: &str = "inbox_entry";
const OUTBOX_ENTRY: &str = "outbox_entry";
const ECHO: &str = "echo";
const AUTHOR: &str = "author";
const ARRIVED_AT: &str = "arrived_at";

/// An entry of an inbox or an outbox.
#[derive(Debug, Clone)]
pub struct Posting {
    pub post: PostId,
    pub author: UserId,
    /// `None` where an echo tells of the arrival.
    pub arrived_at: Option<Timestamp>,
    pub is_echo: bool,
}

fn posting(position: &Position, item: Item) -> Result<Option<Posting>> {
    let owner = || string_at(&item, PK).and_then(keys::owner_of);
    let author = string_at(&item, AUTHOR).or_else(owner).and_then(|author| author.parse().ok());
    let (post, author) = position.timed_id().zip(author).ok_or(StoreError::Malformed("entry"))?;
    let arrived_at =
        number_at(&item, ARRIVED_AT).and_then(|at| Timestamp::from_microsecond(at).ok());
    Ok(Some(Posting { post, author, arrived_at, is_echo: is_echo(&item) }))
}

fn is_echo(item: &Item) -> bool {
    string_at(item, item::TYPE) == Some(ECHO)
}

fn place(position: &Position, item: Item) -> Result<Option<Place>> {
    let place = position.place().ok_or(StoreError::Malformed(OUTBOX_ENTRY))?;
    Ok((!is_echo(&item)).then_some(place))
}

impl Listing<Posting> {
    pub fn inbox(reader: &UserId) -> Self {
        Self::new(keys::inbox(reader), Order::Descending, posting)
    }

    pub fn outbox(author: &UserId) -> Self {
        Self::new(keys::outbox(author), Order::Descending, posting)
    }
}

impl Listing<PostId> {
    pub fn posts_by(author: &UserId) -> Self {
        let post = |position: &Position, item| Ok(place(position, item)?.map(|Place(_, id)| id));
        Self::new(keys::outbox(author), Order::Descending, post).strongly()
    }
}

impl Listing<Place> {
    pub fn places_of(author: &UserId) -> Self {
        Self::new(keys::outbox(author), Order::Descending, place).strongly()
    }
}

/// When a post reaches a list, and whether that is too late for a poll to notice.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    pub at: Timestamp,
    pub is_late: bool,
}

impl Arrival {
    fn row(self, list: &Partition, kind: &'static str, place: Place) -> Item {
        let mut row = item::tagged(&list.key(Position::from(place)), kind);
        if kind == ECHO || !self.is_late {
            row.insert(ARRIVED_AT.to_owned(), number(self.at.as_microsecond()));
        }
        row
    }

    fn rows(self, list: &Partition, kind: &'static str, post: Place) -> Vec<Item> {
        let echo = self.is_late.then(|| self.row(list, ECHO, Place(self.at, post.1)));
        [self.row(list, kind, post)].into_iter().chain(echo).collect()
    }

    fn inbox_rows(self, reader: &UserId, author: &UserId, post: Place) -> Vec<Item> {
        let mut rows = self.rows(&keys::inbox(reader), INBOX_ENTRY, post);
        // A day more than reads trust, so that no clock's error opens a gap.
        let expiry = shifted(post.0, INBOX_WINDOW + days(1)).as_second();
        for row in &mut rows {
            row.insert(AUTHOR.to_owned(), string(author));
            row.insert(EXPIRES_AT.to_owned(), number(expiry));
        }
        rows
    }
}

impl Store {
    pub async fn add_to_outbox(&self, post: &PostHead, arrival: Arrival) -> Result<()> {
        let rows = arrival.rows(&keys::outbox(&post.author), OUTBOX_ENTRY, post.place());
        self.write_items(Table::Views, rows, Vec::new()).await
    }

    pub async fn remove_from_outbox(&self, post: &PostHead) -> Result<()> {
        let key = keys::outbox(&post.author).key(Position::from(post.place()));
        self.write_items(Table::Views, Vec::new(), vec![key]).await
    }

    /// Puts one post in the inboxes of distinct readers.
    pub async fn deliver(
        &self,
        post: &PostHead,
        readers: &[UserId],
        arrival: Arrival,
    ) -> Result<()> {
        let rows_of = |reader| arrival.inbox_rows(reader, &post.author, post.place());
        self.write_items(Table::Views, readers.iter().flat_map(rows_of).collect(), Vec::new()).await
    }

    /// Puts distinct posts, each with its author, in one inbox. Looking first costs a tenth of
    /// writing, and makes a repeated follow or rebuild nearly free.
    pub async fn restore(
        &self,
        reader: &UserId,
        posts: &[(Place, UserId)],
        now: Timestamp,
    ) -> Result<()> {
        let key = |place: &Place| -> Key { keys::inbox(reader).key(Position::from(*place)) };
        let keys = posts.iter().map(|(place, _)| key(place)).collect();
        let present = self.get_items(keys, Read::Eventual).await?;
        let arrival = Arrival { at: now, is_late: false };
        let missing = posts.iter().filter(|(place, _)| !present.contains_key(&key(place)));
        let rows = missing.flat_map(|(place, author)| arrival.inbox_rows(reader, author, *place));
        self.write_items(Table::Views, rows.collect(), Vec::new()).await
    }
}
