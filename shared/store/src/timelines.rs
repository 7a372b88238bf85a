//! Outboxes and inboxes.
//!
//! Both are sorted by when a post was written. A poll looks only a little way down, so a post that
//! arrives late also leaves an echo, at the time of its arrival.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::{PostId, UserId},
    post::{Post, PostHead},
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

/// What an inbox row is made from. An echo's place is at the time of its arrival.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Placed {
    pub place: Place,
    pub author: UserId,
    pub is_echo: bool,
}

fn placed(position: &Position, item: Item) -> Result<Option<Placed>> {
    let place = position.place().ok_or(StoreError::Malformed(OUTBOX_ENTRY))?;
    Ok(posting(position, item)?.map(|it| Placed { place, author: it.author, is_echo: it.is_echo }))
}

fn placed_post(position: &Position, item: Item) -> Result<Option<Placed>> {
    Ok(placed(position, item)?.filter(|entry| !entry.is_echo))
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
        let post =
            |position: &Position, item| Ok(placed_post(position, item)?.map(|it| it.place.1));
        Self::new(keys::outbox(author), Order::Descending, post).strongly()
    }
}

impl Listing<Placed> {
    pub fn posts_of(author: &UserId) -> Self {
        Self::new(keys::outbox(author), Order::Descending, placed_post).strongly()
    }

    pub fn posts_and_echoes_of(author: &UserId) -> Self {
        Self::new(keys::outbox(author), Order::Descending, placed).strongly()
    }
}

/// When a post reaches a list, and whether that is too late for a poll to notice.
#[derive(Debug, Clone, Copy)]
pub struct Arrival {
    pub at: Timestamp,
    pub is_late: bool,
}

impl Arrival {
    /// Where the post's echo stands, if it is late.
    pub fn echo(self, post: &PostHead) -> Option<Place> {
        self.is_late.then_some(Place(self.at, post.id))
    }

    fn entries(self, post: &PostHead) -> Vec<Placed> {
        let entry = |place, is_echo| Placed { place, author: post.author.clone(), is_echo };
        let echo = self.echo(post).map(|place| entry(place, true));
        [entry(post.place(), false)].into_iter().chain(echo).collect()
    }

    fn row(self, list: &Partition, kind: &'static str, entry: &Placed) -> Item {
        let kind = if entry.is_echo { ECHO } else { kind };
        let mut row = item::tagged(&list.key(Position::from(entry.place)), kind);
        if entry.is_echo || !self.is_late {
            row.insert(ARRIVED_AT.to_owned(), number(self.at.as_microsecond()));
        }
        row
    }

    fn inbox_row(self, reader: &UserId, entry: &Placed) -> Item {
        let mut row = self.row(&keys::inbox(reader), INBOX_ENTRY, entry);
        // A day more than reads trust, so that no clock's error opens a gap.
        let expiry = shifted(entry.place.0, INBOX_WINDOW + days(1)).as_second();
        row.insert(AUTHOR.to_owned(), string(&entry.author));
        row.insert(EXPIRES_AT.to_owned(), number(expiry));
        row
    }
}

impl Store {
    /// Makes the outbox hold the post exactly if it is published, and returns whether it is.
    pub async fn sync_outbox(
        &self,
        post: &PostHead,
        arrival: impl Fn() -> Arrival,
    ) -> Result<bool> {
        let copy = |published: bool| {
            let arrival = published.then(&arrival);
            async move {
                match arrival {
                    Some(arrival) => self.add_to_outbox(post, arrival).await,
                    None => self.remove_from_outbox(post).await,
                }
            }
        };
        self.mirror(&post.id, |stored: &Post| stored.is_in_outbox_of(&post.author), copy).await
    }

    async fn add_to_outbox(&self, post: &PostHead, arrival: Arrival) -> Result<()> {
        let (outbox, entries) = (keys::outbox(&post.author), arrival.entries(post));
        let rows = entries.iter().map(|entry| arrival.row(&outbox, OUTBOX_ENTRY, entry));
        self.write_items(Table::Views, rows.collect(), Vec::new()).await
    }

    async fn remove_from_outbox(&self, post: &PostHead) -> Result<()> {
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
        let entries = arrival.entries(post);
        let rows_of = |reader| entries.iter().map(move |entry| arrival.inbox_row(reader, entry));
        self.write_items(Table::Views, readers.iter().flat_map(rows_of).collect(), Vec::new()).await
    }

    /// Puts distinct entries in one inbox. Looking first costs a tenth of writing, and makes a
    /// repeated follow or rebuild nearly free.
    pub async fn restore(&self, reader: &UserId, entries: &[Placed], now: Timestamp) -> Result<()> {
        let key = |entry: &Placed| -> Key { keys::inbox(reader).key(Position::from(entry.place)) };
        let present = self.get_items(entries.iter().map(key).collect(), Read::Eventual).await?;
        let arrival = Arrival { at: now, is_late: false };
        let missing = entries.iter().filter(|entry| !present.contains_key(&key(entry)));
        let rows = missing.map(|entry| arrival.inbox_row(reader, entry));
        self.write_items(Table::Views, rows.collect(), Vec::new()).await
    }
}
