//! The site's latest comments.
//!
//! An index would cost a write for each comment, all on one key. So `tally` stores the positions of
//! a batch's comments together, in chunks. Chunks overlap and repeat entries, and a read merges them.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_domain::{CommentId, Fingerprint, ID_BYTES, comments::CommentHead, shifted};

use crate::{
    Entry, Item, Listing, Order, Position, Result, Slice, Store, decode, encode,
    keys::{self, Table},
};

const CHUNK: &str = "latest_comments";
/// This many take one write unit.
const CHUNK_ENTRIES: usize = 36;
/// A chunk is sorted by its newest entry, and its oldest is at most this much older.
const CHUNK_SPAN: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Serialize, Deserialize)]
struct Chunk {
    /// Times in microseconds, with IDs.
    #[serde(with = "teahouse_domain::packed")]
    entries: Vec<(i64, [u8; ID_BYTES])>,
}

impl Chunk {
    fn comments(self) -> impl Iterator<Item = (Position, CommentId)> {
        self.entries.into_iter().map(|(micros, id)| {
            let time = Timestamp::from_microsecond(micros).unwrap_or_default();
            (Position::timed(time, CommentId(id)), CommentId(id))
        })
    }
}

fn chunks(order: Order) -> Listing<Chunk> {
    Listing::new(keys::latest_comments(), order, |_, item: Item| decode(CHUNK, item).map(Some))
}

/// A position beyond every chunk that can hold a comment of this time.
fn beyond(time: Timestamp) -> Position {
    Position::timed(shifted(time, CHUNK_SPAN), "~")
}

impl Store {
    pub async fn add_latest_comments(&self, comments: &[&CommentHead]) -> Result<()> {
        let mut comments = Vec::from_iter(comments.iter().map(|it| (it.created_at, it.id)));
        comments.sort_unstable_by(|a, b| b.cmp(a));
        let mut rest = comments.as_slice();
        let mut rows = Vec::new();
        while let Some(&(time, newest)) = rest.first() {
            let near = rest.iter().take_while(|it| time.duration_since(it.0) <= CHUNK_SPAN);
            let members;
            (members, rest) = rest.split_at(near.take(CHUNK_ENTRIES).count());
            let entries = Vec::from_iter(members.iter().map(|it| (it.0.as_microsecond(), it.1.0)));
            // A redelivery may group the comments differently, and must not replace this chunk.
            let hash = Fingerprint::of(&[&format!("{entries:?}")]);
            let position = Position::timed(time, format_args!("{newest}#{}", hash.as_str()));
            rows.push(encode(&keys::latest_comments().key(position), CHUNK, &Chunk { entries })?);
        }
        self.write_items(Table::ReactionViews, rows, Vec::new()).await
    }

    /// Comments that have been published, newest first. Some may have been removed since.
    pub async fn latest_comments(
        &self,
        after: Option<&Position>,
        limit: usize,
    ) -> Result<Slice<CommentId>> {
        let listing = chunks(Order::Descending);
        let mut next = after.and_then(Position::time).map(beyond);
        let mut found = BTreeMap::new();
        loop {
            let slice = self.list(&listing, next.as_ref(), limit + 1).await?;
            let comments = slice.entries.into_iter().flat_map(|it| it.value.comments());
            found.extend(
                comments.filter(|(position, _)| after.is_none_or(|after| position < after)),
            );
            next = slice.resume_after;
            // The unread chunks hold nothing newer than the last one's position.
            let certain =
                found.iter().rev().take_while(|(position, _)| Some(*position) > next.as_ref());
            let entries = Vec::from_iter(
                certain
                    .take(limit + 1)
                    .map(|(position, &value)| Entry { position: position.clone(), value }),
            );
            if entries.len() > limit || next.is_none() {
                return Ok(Slice { entries, resume_after: None }.take_first(limit));
            }
        }
    }

    pub(crate) async fn is_among_latest(&self, comment: &CommentHead) -> Result<bool> {
        let own = Position::timed(comment.created_at, comment.id);
        let listing = chunks(Order::Ascending).between(own, beyond(comment.created_at)).strongly();
        let mut after = None;
        loop {
            // It is nearly always in one of the first few chunks, which one read unit pays for.
            let slice = self.list(&listing, after.as_ref(), 3).await?;
            let mut comments = slice.entries.into_iter().flat_map(|it| it.value.comments());
            let is_found = comments.any(|(_, id)| id == comment.id);
            after = slice.resume_after;
            if is_found || after.is_none() {
                return Ok(is_found);
            }
        }
    }
}
