//! The keys of comment lists. No key grows with a comment's depth.

use jiff::Timestamp;
use teahouse_domain::{CircleId, CommentId, PostId, UserId, comments::CommentList};

use super::{Index, Key, Partition, Position, Table};

/// A quiet list uses only shard 0. A busy one writes new entries to the other shards.
pub const COMMENT_SHARDS: u8 = 16;

pub fn busy_shard(CommentId([high, low, ..]): CommentId) -> u8 {
    let shard = u16::from_be_bytes([high, low]) % u16::from(COMMENT_SHARDS - 1);
    1 + u8::try_from(shard).unwrap_or(0)
}

pub fn list_name(list: &CommentList) -> String {
    match list {
        CommentList::Thread(post) => format!("thread#{post}"),
        CommentList::Circle(post, circle) => format!("circle#{post}#{circle}"),
        CommentList::Replies(parent) => format!("replies#{parent}"),
    }
}

pub fn list_shard(list: &CommentList, shard: u8) -> Partition {
    let index = match list {
        CommentList::Thread(_) | CommentList::Replies(_) => Index::Cards,
        CommentList::Circle(..) => Index::Circle,
    };
    Partition::indexed(Table::ReactionViews, index, format_args!("{}#{shard}", list_name(list)))
}

/// A user's own comments in a list. A circle shares its thread's partition.
pub fn own_comments(list: &CommentList, user: &UserId) -> Partition {
    let home = match list {
        CommentList::Circle(post, _) => &CommentList::Thread(*post),
        other => other,
    };
    Partition::indexed(Table::Reactions, Index::Own, format_args!("{}#{user}", list_name(home)))
}

/// Each circle has its own partition, so that a batch that counts many circles has no hot key.
pub fn circle(post: PostId, circle: &CircleId) -> Key {
    Key::new(Table::ReactionViews, format_args!("circle#{post}#{circle}"), "circle")
}

pub fn circles(post: PostId) -> Partition {
    Partition::indexed(Table::ReactionViews, Index::List, format_args!("circles#{post}"))
}

pub fn thread_ranking(post: PostId) -> Key {
    Key::new(Table::ReactionViews, format_args!("ranking#{post}"), "ranking")
}

pub fn thread_rankings() -> Partition {
    Partition::indexed(Table::ReactionViews, Index::List, "rankings")
}

pub fn hot_comments(list: &CommentList, slot: u64) -> Key {
    Key::new(Table::ReactionViews, format_args!("hot#{}", list_name(list)), slot)
}

pub fn vectors(list: &CommentList, shard: u8) -> Partition {
    Partition::of(Table::ReactionViews, format_args!("vectors#{}#{shard}", list_name(list)))
}

/// Vectors are always sharded, so that a comment's head is enough to find its vector.
pub fn vector(list: &CommentList, created_at: Timestamp, id: CommentId) -> Key {
    let CommentId([first, ..]) = id;
    vectors(list, first % COMMENT_SHARDS).key(Position::timed(created_at, id))
}

pub fn engagement_log(post: PostId) -> Partition {
    Partition::of(Table::ReactionViews, format_args!("engagement#{post}"))
}

pub fn latest_comments() -> Partition {
    Partition::of(Table::ReactionViews, "latest-comments")
}

pub fn hot_vectors(list: &CommentList) -> Key {
    Key::new(Table::ReactionViews, format_args!("vectors#{}", list_name(list)), "hot")
}
