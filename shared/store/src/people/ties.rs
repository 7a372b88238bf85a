//! Ties between users, and the lists that they form.

use futures::FutureExt;
use teahouse_domain::{UserId, people::Tie, timelines::MAX_FOLLOWS_TO_PULL};

use crate::{
    Backoff, Commit, Fact, Item, Listing, Order, Position, Record, Result, Slot, Stamp, Store,
    StoreError, decode, keys, plain_id, record, whole,
};

record!(Tie, "tie", |(user, other): (UserId, UserId)| keys::ties(user).key(other));

impl Fact for Tie {
    async fn after_write(&self, before: Option<&Self>, store: &Store, stamp: &Stamp) -> Result<()> {
        if before.map(Self::exclusions).unwrap_or_default() == self.exclusions() {
            return Ok(());
        }
        // It is boxed because it revises another fact, which makes this function recursive.
        store.note_ties_changed(&self.user, stamp).boxed().await
    }

    fn listed(&self) -> Option<(String, Position)> {
        (self.muting || self.blocking)
            .then(|| (keys::muted_or_blocked_by(&self.user).pk, Position::of_user(&self.other)))
    }
}

impl Listing<Tie> {
    pub fn ties(user: &UserId) -> Self {
        Self::new(keys::ties(user), Order::Ascending, whole).strongly()
    }
}

impl Listing<UserId> {
    pub fn following(follower: &UserId) -> Self {
        let followed = |_: &Position, item: Item| {
            decode::<Tie>(Tie::TYPE, item).map(|tie| tie.following.then_some(tie.other))
        };
        Self::new(keys::ties(follower), Order::Ascending, followed).strongly()
    }

    /// The users whom `user` mutes or blocks.
    pub fn muted_or_blocked_by(user: &UserId) -> Self {
        Self::new(keys::muted_or_blocked_by(user), Order::Ascending, plain_id)
    }
}

/// The first of the accounts that a reader follows.
#[derive(Debug, Clone)]
pub struct FirstFollows {
    pub users: Vec<UserId>,
    pub are_all: bool,
}

impl Store {
    /// Reads as many follows as can be pulled. It also stops after twice that many rows, because
    /// follows share their partition with mutes, blocks and ended follows.
    pub async fn first_follows(&self, user: &UserId) -> Result<FirstFollows> {
        let listing = Listing::ties(user).eventually();
        let page = MAX_FOLLOWS_TO_PULL + 1;
        let mut users = Vec::new();
        let mut after = None;
        for _ in 0..2 {
            let ties = self.list_after(&listing, after, page).await?;
            after =
                ties.last().filter(|_| ties.len() == page).map(|it| Position::of_user(&it.other));
            users.extend(ties.into_iter().filter(|tie| tie.following).map(|tie| tie.other));
            if after.is_none() || users.len() > MAX_FOLLOWS_TO_PULL {
                break;
            }
        }
        let are_all = after.is_none() && users.len() <= MAX_FOLLOWS_TO_PULL;
        users.truncate(MAX_FOLLOWS_TO_PULL);
        Ok(FirstFollows { users, are_all })
    }

    pub async fn set_mute(
        &self,
        user: &UserId,
        other: &UserId,
        on: bool,
        stamp: &Stamp,
    ) -> Result<()> {
        self.change_tie(user, other, stamp, |tie| tie.muting = on).await.map(drop)
    }

    /// Applies an idempotent `change` to a tie, and returns it. An empty new tie is not stored.
    pub async fn change_tie(
        &self,
        user: &UserId,
        other: &UserId,
        stamp: &Stamp,
        change: impl Fn(&mut Tie),
    ) -> Result<Tie> {
        let slot = self.load::<Tie>(&(user.clone(), other.clone())).await?;
        self.change_loaded_tie(slot, Tie::none(user.clone(), other.clone()), stamp, change).await
    }

    /// Like [`Self::change_tie`], for a tie that is already loaded. `none` is the empty tie.
    pub async fn change_loaded_tie(
        &self,
        slot: Slot<Tie>,
        none: Tie,
        stamp: &Stamp,
        change: impl Fn(&mut Tie),
    ) -> Result<Tie> {
        let changing = self.revise_in_transaction(slot, stamp, |stored| {
            let before = stored.clone().unwrap_or_else(|| none.clone());
            let mut tie = before.clone();
            change(&mut tie);
            let exclusions = self.exclusion_changes(&before, &tie)?;
            Ok::<_, StoreError>(((stored.is_some() || tie != none).then_some(tie), exclusions, ()))
        });
        Ok(changing.await?.0.unwrap_or(none))
    }

    /// Writes both users' ties in one transaction, so that neither can follow in between.
    pub async fn set_block(
        &self,
        user: &UserId,
        other: &UserId,
        on: bool,
        stamp: &Stamp,
    ) -> Result<()> {
        let outward = (user.clone(), other.clone());
        let inward = (other.clone(), user.clone());

        let mut backoff = Backoff::new();
        loop {
            let slots = tokio::try_join!(self.load::<Tie>(&outward), self.load::<Tie>(&inward))?;
            let before = [(&slots.0, &outward), (&slots.1, &inward)].map(|(slot, (from, to))| {
                slot.fact().cloned().unwrap_or_else(|| Tie::none(from.clone(), to.clone()))
            });
            let [mut own, mut opposite] = before.clone();
            own.set_block(&mut opposite, on);
            if [&own, &opposite] == before.each_ref() {
                return Ok(());
            }
            let [own_before, opposite_before] = &before;
            let writes = [
                vec![self.put(&slots.0, &own, stamp)?, self.put(&slots.1, &opposite, stamp)?],
                self.exclusion_changes(own_before, &own)?,
                self.exclusion_changes(opposite_before, &opposite)?,
            ];
            match self.transact(writes.concat()).await? {
                Commit::Done => {
                    own.after_write(Some(own_before), self, stamp).await?;
                    return opposite.after_write(Some(opposite_before), self, stamp).await;
                }
                Commit::Stale => backoff.wait("a tie kept changing").await?,
            }
        }
    }
}
