//! Every key. A user ID may hold any character, so it only ever stands last in a key.

use std::fmt::{self, Display};

use jiff::Timestamp;
use sha2::{Digest, Sha256};
use teahouse_domain::{
    comment::CommentHead,
    ids::{CommentId, PostId, SectionId, Target, UserId},
    ranking::Scope,
    time::Day,
    timeline::Place,
};

use crate::item::{Item, string};

pub const PK: &str = "pk";
pub const SK: &str = "sk";
pub const LIST_PK: &str = "list_pk";
pub const LIST_SK: &str = "list_sk";
pub const SECTION_PK: &str = "section_pk";
pub const EXPIRES_AT: &str = "expires_at";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Table {
    Facts,
    /// Comments and likes: the facts that spike.
    Reactions,
    Views,
    ReactionViews,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Index {
    /// Keys only, so that a change of count costs no index write.
    List,
    /// Projects a post's counts, so that ranking reads nothing else.
    Section,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    pub(crate) table: Table,
    pub(crate) pk: String,
    pub(crate) sk: String,
}

impl Key {
    fn new(table: Table, pk: impl Display, sk: impl Display) -> Self {
        Self { table, pk: pk.to_string(), sk: sk.to_string() }
    }

    pub(crate) fn attributes(&self) -> Item {
        Item::from([(PK.to_owned(), string(&self.pk)), (SK.to_owned(), string(&self.sk))])
    }

    /// The row that holds a fact's marker and counts has the fact's key in a views table.
    pub(crate) fn derived(self) -> Self {
        let table = match self.table {
            Table::Facts | Table::Views => Table::Views,
            Table::Reactions | Table::ReactionViews => Table::ReactionViews,
        };
        Self { table, ..self }
    }
}

/// A partition of a table or of one of its indexes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Partition {
    pub table: Table,
    pub index: Option<Index>,
    pub pk: String,
}

impl Partition {
    fn of(table: Table, pk: impl Display) -> Self {
        Self { table, index: None, pk: pk.to_string() }
    }

    fn indexed(table: Table, index: Index, pk: impl Display) -> Self {
        Self { table, index: Some(index), pk: pk.to_string() }
    }

    pub fn key(&self, sk: impl Display) -> Key {
        Key::new(self.table, &self.pk, sk)
    }

    pub fn index_name(&self) -> Option<&'static str> {
        self.index.map(|index| match index {
            Index::List => "List",
            Index::Section => "Section",
        })
    }

    pub fn pk_name(&self) -> &'static str {
        match self.index {
            None => PK,
            Some(Index::List) => LIST_PK,
            Some(Index::Section) => SECTION_PK,
        }
    }

    pub fn sk_name(&self) -> &'static str {
        if self.index.is_some() { LIST_SK } else { SK }
    }
}

/// A place in a list: a sort key, unique within its partition.
#[derive(
    Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Position(pub(crate) String);

impl Position {
    /// Fixed-width microseconds sort as times do, and the ID breaks ties.
    pub fn timed(time: Timestamp, id: impl Display) -> Self {
        Self(format!("{:018}#{id}", time.as_microsecond().max(0)))
    }

    /// Below every position.
    pub fn bottom() -> Self {
        Self(String::new())
    }

    pub fn time(&self) -> Option<Timestamp> {
        Timestamp::from_microsecond(self.0.split_once('#')?.0.parse().ok()?).ok()
    }

    pub fn place(&self) -> Option<Place> {
        Some(Place(self.time()?, self.timed_id()?))
    }

    pub(crate) fn timed_id<T: std::str::FromStr>(&self) -> Option<T> {
        self.0.split_once('#')?.1.parse().ok()
    }
}

impl From<Place> for Position {
    fn from(Place(time, post): Place) -> Self {
        Self::timed(time, post)
    }
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A list of all users of some kind is spread over this many partitions.
pub const USER_SHARDS: u8 = 16;

pub fn shard_of(user: &UserId) -> u8 {
    let [first, ..]: [u8; 32] = Sha256::digest(user.as_str()).into();
    first % USER_SHARDS
}

/// The user in a partition key of the form `kind#user`.
pub fn owner_of(pk: &str) -> Option<&str> {
    pk.split_once('#').map(|(_, user)| user)
}

// Facts

pub fn settings(kind: &str) -> Key {
    Key::new(Table::Facts, format_args!("settings#{kind}"), "settings")
}

pub fn account(user: &UserId) -> Key {
    Key::new(Table::Facts, format_args!("user#{user}"), "account")
}

pub fn visit(user: &UserId, day: Day) -> Key {
    Key::new(Table::Facts, format_args!("visits#{user}"), day)
}

pub fn sections() -> Partition {
    Partition::of(Table::Facts, "sections")
}

pub fn post(id: PostId) -> Key {
    Key::new(Table::Facts, format_args!("post#{id}"), "post")
}

pub fn ties(user: &UserId) -> Partition {
    Partition::of(Table::Facts, format_args!("ties#{user}"))
}

pub fn shunned_by(user: &UserId) -> Partition {
    Partition::indexed(Table::Facts, Index::List, format_args!("shunned#{user}"))
}

// Reactions

pub fn comment(id: CommentId) -> Key {
    Key::new(Table::Reactions, format_args!("comment#{id}"), "comment")
}

/// Keyed by the user, so that a much-liked post has no hot partition.
pub fn like(user: &UserId, target: Target) -> Key {
    Key::new(Table::Reactions, format_args!("likes#{user}"), target)
}

pub fn comments_by(user: &UserId) -> Partition {
    Partition::indexed(Table::Reactions, Index::List, format_args!("comments#{user}"))
}

pub fn likes_by(user: &UserId) -> Partition {
    Partition::indexed(Table::Reactions, Index::List, format_args!("likes#{user}"))
}

// Views

/// A list that many users write to ends in a shard number. Each has the one shard 0.
const ONLY_SHARD: u8 = 0;

pub fn section_posts(section: &SectionId) -> Partition {
    Partition::indexed(Table::Views, Index::Section, format_args!("{section}#{ONLY_SHARD}"))
}

pub fn site_posts() -> Partition {
    Partition::indexed(Table::Views, Index::List, format_args!("posts#{ONLY_SHARD}"))
}

pub fn card(post: PostId) -> Key {
    Key::new(Table::Views, format_args!("card#{post}"), "card")
}

pub fn outbox(author: &UserId) -> Partition {
    Partition::of(Table::Views, format_args!("outbox#{author}"))
}

pub fn inbox(reader: &UserId) -> Partition {
    Partition::of(Table::Views, format_args!("inbox#{reader}"))
}

pub fn followers(followed: &UserId) -> Partition {
    Partition::of(Table::Views, format_args!("followers#{followed}"))
}

pub fn pull_list(reader: &UserId) -> Partition {
    Partition::of(Table::Views, format_args!("pull#{reader}"))
}

pub fn deliveries(shard: u8) -> Partition {
    Partition::of(Table::Views, format_args!("deliveries#{shard}"))
}

pub fn hot_lists(scope: &Scope) -> Partition {
    match scope {
        Scope::Section(section) => Partition::of(Table::Views, format_args!("hot#{section}")),
        Scope::Site => Partition::of(Table::Views, "hot"),
    }
}

pub fn points(user: &UserId) -> Partition {
    Partition::of(Table::Views, format_args!("points#{user}"))
}

pub fn earners(shard: u8) -> Partition {
    Partition::indexed(Table::Views, Index::List, format_args!("earners#{shard}"))
}

pub fn late_earners(shard: u8) -> Partition {
    Partition::indexed(Table::Views, Index::List, format_args!("late-earners#{shard}"))
}

pub fn settlement_checkpoint(shard: u8) -> Key {
    Key::new(Table::Views, format_args!("settlement#{shard}"), "checkpoint")
}

// Reaction views

pub fn thread(post: PostId) -> Partition {
    Partition::indexed(
        Table::ReactionViews,
        Index::List,
        format_args!("thread#{post}#{ONLY_SHARD}"),
    )
}

pub fn replies(parent: CommentId) -> Partition {
    let pk = format!("replies#{parent}#{ONLY_SHARD}");
    Partition::indexed(Table::ReactionViews, Index::List, pk)
}

pub fn list_of(comment: &CommentHead) -> Partition {
    comment.parent_id.map_or_else(|| thread(comment.post_id), replies)
}
