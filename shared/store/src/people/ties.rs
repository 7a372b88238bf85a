//! Ties between users, and the lists that they form.

use std::collections::HashSet;

use teahouse_domain::{UserId, people::Tie, timelines::MAX_FOLLOWS_TO_PULL};

use crate::{
    Backoff, Commit, Fact, Item, Listing, Order, Position, Record, Result, Slot, Stamp, Store,
    StoreError, decode, keys, plain_id, record, tagged, whole,
};

record!(Tie, "tie", |(user, other): (UserId, UserId)| keys::ties(user).key(other));

/// With more than this, it is no more expensive to read the ties themselves.
const MAX_MUTES_AND_BLOCKS: usize = 200;

impl Fact for Tie {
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

/// Everyone whom a user has ever muted, blocked or been blocked by. Ties to anyone else hide
/// nothing, so a page need not read them.
#[derive(Debug, PartialEq, Eq)]
pub enum MutesAndBlocks {
    Only(HashSet<UserId>),
    TooManyToList,
}

impl MutesAndBlocks {
    pub fn nobody() -> Self {
        Self::Only(HashSet::new())
    }

    pub fn cover(&self, other: &UserId) -> bool {
        match self {
            Self::Only(users) => users.contains(other),
            Self::TooManyToList => true,
        }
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

    pub async fn mutes_and_blocks(&self, user: &UserId) -> Result<MutesAndBlocks> {
        let listing =
            Listing::new(keys::mutes_and_blocks(user), Order::Ascending, plain_id).strongly();
        let slice = self.list(&listing, None, MAX_MUTES_AND_BLOCKS).await?;
        Ok(match slice.resume_after {
            None => MutesAndBlocks::Only(slice.values().into_iter().collect()),
            Some(_) => MutesAndBlocks::TooManyToList,
        })
    }

    /// This must be written before the tie, so that no reader misses a mute or a block.
    async fn list_mute_or_block(&self, user: &UserId, other: &UserId) -> Result<()> {
        let key = keys::mutes_and_blocks(user).key(other);
        self.put_if_newer(&key, 1, tagged(&key, "caution")).await
    }

    pub async fn set_mute(
        &self,
        user: &UserId,
        other: &UserId,
        on: bool,
        stamp: &Stamp,
    ) -> Result<()> {
        if on {
            self.list_mute_or_block(user, other).await?;
        }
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
        let changed = self.revise(slot, stamp, |stored| {
            let mut tie = stored.clone().unwrap_or_else(|| none.clone());
            change(&mut tie);
            Ok::<_, StoreError>((stored.is_some() || tie != none).then_some(tie))
        });
        Ok(changed.await?.unwrap_or(none))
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
        if on {
            tokio::try_join!(
                self.list_mute_or_block(user, other),
                self.list_mute_or_block(other, user)
            )?;
        }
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
            let puts =
                vec![self.put(&slots.0, &own, stamp)?, self.put(&slots.1, &opposite, stamp)?];
            match self.transact(puts).await? {
                Commit::Done => return Ok(()),
                Commit::Stale => backoff.wait("a tie kept changing").await?,
            }
        }
    }
}
