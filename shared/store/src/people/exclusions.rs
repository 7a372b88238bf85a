//! The users whom a reader's lists leave out. One query reads them all.
//!
//! Each reason is a row, written in one transaction with its tie, so it holds at once.

use std::collections::HashMap;

use aws_sdk_dynamodb::types::TransactWriteItem;
use jiff::SignedDuration;
use strum::VariantArray;
use teahouse_domain::{
    UserId, days,
    people::{Exclusion, Tie},
    shifted,
    timelines::INBOX_WINDOW,
};

use crate::{
    Backoff, Commit, Item, Listing, Order, Position, Result, Stamp, Store, StoreError,
    keys::{self, EXPIRES_AT, Key},
    number, tagged,
};

pub(crate) const EXCLUSION: &str = "exclusion";
/// With more rows than this, it costs little more to read the ties to a page's authors.
const MAX_LISTED: usize = 200;
/// By then the inbox has no post from before the unfollow, even if `fan-out` learnt of it only
/// from its dead letters.
pub(crate) const UNFOLLOW_KEPT: SignedDuration = INBOX_WINDOW.saturating_add(days(20));

pub type Exclusions = HashMap<UserId, Vec<Exclusion>>;

pub(crate) fn exclusion_key(tie: &Tie, reason: Exclusion) -> Key {
    keys::exclusions(&tie.user).key(format_args!("{reason}#{}", tie.other))
}

pub(crate) fn parse_exclusion(sort_key: &str) -> Result<(UserId, Exclusion)> {
    let parts = sort_key.split_once('#');
    let parsed = parts.and_then(|(reason, other)| other.parse().ok().zip(reason.parse().ok()));
    parsed.ok_or(StoreError::Malformed(EXCLUSION))
}

impl Store {
    /// Reads a user's exclusions, strongly. Returns `None` if there are too many to list.
    pub async fn exclusions(
        &self,
        user: &UserId,
        with_unfollows: bool,
    ) -> Result<Option<Exclusions>> {
        let decode = |position: &Position, _: Item| parse_exclusion(&position.0).map(Some);
        let mut listing = Listing::new(keys::exclusions(user), Order::Ascending, decode).strongly();
        if !with_unfollows {
            let [first, end] = [Exclusion::Blocked, Exclusion::Unfollowed].map(|it| it.to_string());
            listing = listing.between(Position(first), Position(end));
        }
        let rows = self.list_first(&listing, MAX_LISTED + 1).await?;
        let is_whole = rows.len() <= MAX_LISTED;
        let mut exclusions = Exclusions::new();
        for (other, reason) in rows {
            exclusions.entry(other).or_default().push(reason);
        }
        Ok(is_whole.then_some(exclusions))
    }

    /// The writes that follow from a tie's change, for use in its transaction.
    pub(super) fn exclusion_changes(
        &self,
        before: &Tie,
        after: &Tie,
    ) -> Result<Vec<TransactWriteItem>> {
        let [old, new] = [before, after].map(Tie::exclusions);
        let changed = Exclusion::VARIANTS.iter().filter(|it| old.contains(it) != new.contains(it));
        changed.map(|&reason| self.exclusion_write(after, reason)).collect()
    }

    fn exclusion_write(&self, tie: &Tie, reason: Exclusion) -> Result<TransactWriteItem> {
        let key = exclusion_key(tie, reason);
        if !tie.exclusions().contains(&reason) {
            return self.delete_row(&key);
        }
        let mut row = tagged(&key, EXCLUSION);
        if reason == Exclusion::Unfollowed {
            row.insert(
                EXPIRES_AT.to_owned(),
                number(shifted(self.now(), UNFOLLOW_KEPT).as_second()),
            );
        }
        self.put_row(key.table, row)
    }

    /// Writes a tie's exclusions anew. The tie is rewritten too, in case it changes meanwhile.
    pub(crate) async fn rewrite_exclusions(
        &self,
        pair: &(UserId, UserId),
        stamp: &Stamp,
    ) -> Result<()> {
        let mut backoff = Backoff::new();
        loop {
            let slot = self.load::<Tie>(pair).await?;
            let tie = slot.fact().cloned().unwrap_or(Tie::none(pair.0.clone(), pair.1.clone()));
            let writes = Exclusion::VARIANTS.iter().map(|&it| self.exclusion_write(&tie, it));
            let writes = writes.chain([self.put(&slot, &tie, stamp)]).collect::<Result<_>>()?;
            match self.transact(writes).await? {
                Commit::Done => return Ok(()),
                Commit::Stale => backoff.wait("a tie kept changing").await?,
            }
        }
    }
}
