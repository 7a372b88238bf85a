//! Turns a follow into a follower edge, and copies the author's recent posts to the inbox.

use anyhow::Result;
use teahouse_domain::{
    PostPosition, UserId,
    people::{Account, FollowHead},
    timelines::{BACKFILL_POSTS, Delivery},
};
use teahouse_store::{Listing, Read, timelines::DeliveredPost};

use crate::Work;

impl Work<'_> {
    /// Applies the follow's current state, whichever of its events arrived.
    pub async fn follow(&self, follow: &FollowHead) -> Result<()> {
        let FollowHead { follower, followed, .. } = follow;
        let pair = (follower.clone(), followed.clone());
        let following = self.store.sync_follower(&pair).await?;
        // An absent reader's inbox is rebuilt when they return, which does all this.
        if following && self.active(vec![follower.clone()]).await?.is_empty() {
            return Ok(());
        }
        self.store.sync_pull_lists(vec![pair], self.now()).await?;
        if following {
            self.backfill(follower, followed).await?;
            // The posts that a follow adds may all be below the newest, where a poll looks.
            self.store.note_ties_changed(follower, &self.stamp()).await?;
        }
        Ok(())
    }

    async fn backfill(&self, reader: &UserId, author: &UserId) -> Result<()> {
        let delivery = self.store.get::<Delivery>(author, Read::Strong).await?;
        if delivery.is_some_and(|delivery| !delivery.is_pushed()) {
            return Ok(());
        }
        let window = PostPosition::start_of_window(self.now());
        let mut posts =
            self.newest_entries(Listing::posts_of(author), window, BACKFILL_POSTS + 1).await?;
        if posts.len() > BACKFILL_POSTS {
            posts.truncate(BACKFILL_POSTS);
            self.raise_floor(reader, posts.last()).await?;
        }
        Ok(self.store.restore(reader, &posts, self.now()).await?)
    }

    /// Reads up to `count` of an outbox's entries above `floor`, newest first.
    pub async fn newest_entries(
        &self,
        outbox: Listing<DeliveredPost>,
        floor: PostPosition,
        count: usize,
    ) -> Result<Vec<DeliveredPost>> {
        let floor = floor.into();
        // Most authors have few posts above the floor, and 25 entries cost what one does.
        let mut entries = Vec::new();
        let mut after = None;
        let mut limit = 25;
        while entries.len() < count {
            let slice = self.store.list(&outbox, after.as_ref(), limit).await?.down_to(&floor);
            entries.extend(slice.values());
            (after, limit) = (slice.resume_after, BACKFILL_POSTS);
            if after.is_none() {
                break;
            }
        }
        entries.truncate(count);
        Ok(entries)
    }

    /// Records that the inbox may lack posts older than `oldest`.
    pub async fn raise_floor(&self, reader: &UserId, oldest: Option<&DeliveredPost>) -> Result<()> {
        let slot = self.store.load(reader).await?;
        let floor = oldest.map(|entry| entry.place);
        let raise =
            |account: &mut Account| account.complete_since = account.complete_since.max(floor);
        Ok(self.store.change_account(reader, slot, &self.stamp(), raise).await?)
    }
}
