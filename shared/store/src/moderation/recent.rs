//! Finds recent content without an index: whoever wrote on a day also earned a visit on it.

use std::ops::Range;

use jiff::Timestamp;
use teahouse_domain::{CommentId, ItemId, PostId, UserId};

use crate::{Listing, Position, Result, Store};

impl Store {
    /// A user's published posts and undeleted comments from a span of time.
    pub async fn written_by(&self, user: &UserId, time: &Range<Timestamp>) -> Result<Vec<ItemId>> {
        let [from, until] = [time.start, time.end].map(|time| Position::timed(time, ""));
        let posts =
            Listing::<PostId>::posts_by(user).eventually().between(from.clone(), until.clone());
        let comments = Listing::<CommentId>::comments_by(user).between(from, until);
        let (posts, comments) = tokio::try_join!(self.list_all(&posts), self.list_all(&comments))?;
        Ok(posts
            .into_iter()
            .map(ItemId::Post)
            .chain(comments.into_iter().map(ItemId::Comment))
            .collect())
    }
}
