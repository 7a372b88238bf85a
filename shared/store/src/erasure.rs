//! Finds who has been erased, and removes a user's part in each table a page at a time.

use futures::future::try_join_all;
use teahouse_domain::{
    account::Account,
    comment::Comment,
    erasure::{Erased, Part},
    ids::{Target, UserId},
    like::Like,
    notification::ReadMark,
    points::{Leaderboard, RecentAdjustments},
    post::Post,
    tie::Tie,
};

use crate::{
    Listing, Order, Position, Read, Record, Result, Stamp, Store, StoreError,
    item::{Item, string_at},
    keys::{self, Key, PK, Partition, SK, Table},
};

/// A post or a comment can be 400 KB.
const FACTS_PER_PAGE: usize = 25;
const ROWS_PER_PAGE: usize = 200;

/// One page of one user's erasure. Doing it twice changes nothing more.
struct Sweep<'a> {
    store: &'a Store,
    user: &'a UserId,
    after: Option<Position>,
    stamp: &'a Stamp,
}

impl Store {
    pub async fn erased_among(&self, users: &[UserId]) -> Result<Erased> {
        Ok(Erased::among(self.get_many::<Account>(users, Read::Strong).await?.into_values()))
    }

    /// Someone who was imported, followed or given points has data, but may have no account.
    pub async fn has_data_of(&self, user: &UserId) -> Result<bool> {
        if self.get::<Account>(user, Read::Strong).await?.is_some() {
            return Ok(true);
        }
        let partitions = [
            keys::posts_by,
            keys::comments_by,
            keys::likes_by,
            keys::ties,
            keys::followers,
            keys::points,
            keys::notices,
        ];
        for partition in partitions {
            let rows = Listing::new(partition(user), Order::Ascending, |_, _| Ok(Some(())));
            if !self.list_first(&rows, 1).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Returns where to go on, or `None` at the end of `part`.
    pub async fn erase_page(
        &self,
        user: &UserId,
        part: Part,
        after: Option<String>,
        stamp: &Stamp,
    ) -> Result<Option<String>> {
        let sweep = Sweep { store: self, user, after: after.map(Position), stamp };
        Ok(sweep.run(part).await?.map(|position| position.0))
    }
}

impl Sweep<'_> {
    /// Facts that are counted are emptied or switched off, so that their events correct the counts.
    async fn run(&self, part: Part) -> Result<Option<Position>> {
        let &Self { store, user, stamp, .. } = self;
        match part {
            Part::Posts => {
                let erase = |id| async move {
                    match store.amend(&id, stamp, Post::erase).await? {
                        Some(post) if post.is_article() => Ok(()),
                        _ => store.remove_sketch(Target::Post(id)).await,
                    }
                };
                self.each(Listing::ever_posted_by(user), erase).await
            }
            Part::Comments => {
                let delete = |id| async move {
                    // First, because a deleted comment leaves the list. `embed` removes the vector
                    // too, but may have been taken out of the stack since it made it.
                    if let Some(comment) = store.get::<Comment>(&id, Read::Strong).await? {
                        store.set_vector(&comment.head, None).await?;
                        store.remove_sketch(Target::Comment(id)).await?;
                    }
                    store.amend(&id, stamp, |it: &mut Comment| it.content.delete()).await
                };
                self.each(Listing::comments_by(user), delete).await
            }
            Part::Likes => {
                let switch_off =
                    |like: &mut Like| *like = like.clone().switched(false, stamp.changed_at);
                let unlike = |target| async move {
                    store.amend(&(user.clone(), target), stamp, switch_off).await
                };
                self.each(Listing::likes_by(user), unlike).await
            }
            Part::Ties => self.each(Listing::ties(user), |tie| self.untie(tie)).await,
            Part::Followers => {
                let unfollow = |follower| async move {
                    store.change_tie(&follower, user, stamp, |tie| tie.following = false).await
                };
                self.each(Listing::followers(user), unfollow).await
            }
            Part::Copies => self.delete(keys::copies(user)).await,
            Part::Reports => self.delete(keys::complaints_by(user)).await,
            Part::Visits => self.delete(keys::visits(user)).await,
            Part::Readings => self.delete(keys::readings(user)).await,
            Part::ReadingMarkers => self.delete(keys::reading_markers(user)).await,
            Part::Interests => self.delete(keys::interests(user).partition()).await,
            Part::Inbox => self.delete(keys::inbox(user)).await,
            Part::Outbox => self.delete(keys::outbox(user)).await,
            Part::Notifications => {
                store.write_items(Table::Facts, Vec::new(), vec![ReadMark::key(user)]).await?;
                self.delete(keys::notices(user)).await
            }
            Part::Shares => self.delete(keys::shares(user)).await,
            Part::Points => {
                store
                    .write_items(Table::Facts, Vec::new(), vec![RecentAdjustments::key(user)])
                    .await?;
                self.delete(keys::points(user)).await
            }
            Part::Leaderboards => {
                let leave = |board: Leaderboard| async move {
                    store.amend(&board.period, stamp, |it: &mut Leaderboard| it.forget(user)).await
                };
                self.each(Listing::leaderboards(), leave).await
            }
        }
    }

    /// Another's block of the user stays, or an erasure would be a way around it.
    async fn untie(&self, tie: Tie) -> Result<()> {
        if tie.blocking {
            self.store.set_block(self.user, &tie.other, false, self.stamp).await?;
        }
        let end = |tie: &mut Tie| (tie.following, tie.muting) = (false, false);
        self.store.change_tie(self.user, &tie.other, self.stamp, end).await.map(drop)
    }

    async fn each<T, R, F: Future<Output = Result<R>>>(
        &self,
        listing: Listing<T>,
        erase: impl Fn(T) -> F,
    ) -> Result<Option<Position>> {
        let slice = self.store.list(&listing, self.after.as_ref(), FACTS_PER_PAGE).await?;
        let mut running = Vec::new();
        for entry in slice.entries {
            running.push(erase(entry.value));
        }
        try_join_all(running).await?;
        Ok(slice.resume_after)
    }

    async fn delete(&self, partition: Partition) -> Result<Option<Position>> {
        let key_of = |_: &Position, row: Item| {
            let (pk, sk) = string_at(&row, PK)
                .zip(string_at(&row, SK))
                .ok_or(StoreError::Malformed("list entry"))?;
            Ok(Some((pk.to_owned(), sk.to_owned())))
        };
        let (table, is_index) = (partition.table, partition.index.is_some());
        let listing = Listing::new(partition, Order::Ascending, key_of);
        let listing = if is_index { listing } else { listing.strongly() };
        let slice = self.store.list(&listing, self.after.as_ref(), ROWS_PER_PAGE).await?;
        let keys = slice.values().into_iter().map(|(pk, sk)| Key { table, pk, sk });
        self.store.write_items(table, Vec::new(), keys.collect()).await?;
        Ok(slice.resume_after)
    }
}
