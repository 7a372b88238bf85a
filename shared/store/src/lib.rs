//! Everything that Teahouse keeps in DynamoDB. No other crate knows a key or an expression.
//!
//! `keys` lays out the tables; `docs/data-model.md` describes them.
//!
//! Every SDK call is boxed: its future is so deep that callers would pass the compiler's
//! recursion limit.

mod accounts;
mod articles;
mod audiences;
mod backup;
mod batch;
mod buckets;
mod candidates;
mod cards;
mod changes;
mod comment_lists;
mod counts;
mod edit;
mod effect;
mod erasure;
mod error;
mod facts;
mod hot_comments;
mod hot_lists;
mod item;
mod keys;
mod listing;
mod merge;
mod moderation;
mod notifications;
mod points;
mod ranking_configs;
mod rounds;
mod scan;
mod seed;
mod settings;
mod shares;
mod sketches;
mod tally;
mod thread_rankings;
mod ties;
mod timelines;
mod tombstones;
mod vectors;
mod verify;

use aws_sdk_dynamodb::Client;

use crate::keys::Table;
pub use crate::{
    audiences::{AuthorShard, Pair},
    batch::{Found, Wanted},
    buckets::BucketId,
    changes::events_from_images,
    comment_lists::{CommentListing, ListState, Rush},
    counts::{CircleCounts, CommentCounts, PostCounts, UserCounts},
    effect::MEMBERSHIPS_PER_COMMIT,
    error::StoreError,
    facts::{Fact, Slot, Stamp},
    hot_comments::{HotComments, HotPointer},
    hot_lists::{ListHead, Publication, Snapshot, SnapshotId},
    item::Record,
    keys::Position,
    listing::{Entry, Listing, Order, Slice},
    merge::Merge,
    moderation::{Companion, ItemSlot},
    notifications::{Faces, Filed},
    points::{Adjusted, Books, Due, EarnerPage, LegId, Moment},
    rounds::Leg,
    scan::{Row, ScanPlace},
    seed::Seed,
    tally::{Commit, Transaction},
    thread_rankings::{Engaged, ThreadRanking},
    ties::{Cautions, FirstFollows},
    timelines::{Arrival, Placed, Posting},
    vectors::{CommentVector, VectorId},
    verify::{Check, Evidence, Figure, Flaw, Replay},
};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, Clone)]
pub struct TableNames {
    pub facts: String,
    pub reactions: String,
    pub views: String,
    pub reaction_views: String,
}

/// How fresh a read must be. A strong read costs twice as much.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Read {
    Strong,
    Eventual,
}

#[derive(Debug, Clone)]
pub struct Store {
    client: Client,
    tables: TableNames,
}

impl Store {
    pub fn new(client: Client, tables: TableNames) -> Self {
        Self { client, tables }
    }

    fn table_name(&self, table: Table) -> &str {
        match table {
            Table::Facts => &self.tables.facts,
            Table::Reactions => &self.tables.reactions,
            Table::Views => &self.tables.views,
            Table::ReactionViews => &self.tables.reaction_views,
        }
    }
}
