//! How accounts and visits are stored and changed.

use std::collections::HashMap;

use jiff::Timestamp;
use teahouse_domain::{
    Day, ItemId, UserId,
    people::{Account, Byline, Erased, Visit},
};

use crate::{
    Fact, Listing, Order, Position, Read, Result, Slot, Stamp, Store, StoreError, keys, plain_id,
    record,
};

impl Store {
    /// Applies an idempotent `change` to an account, or to a blank one if there is none yet.
    pub async fn change_account(
        &self,
        user: &UserId,
        slot: Slot<Account>,
        stamp: &Stamp,
        change: impl Fn(&mut Account),
    ) -> Result<()> {
        let changed = self.revise(slot, stamp, |account| {
            let mut account = account.unwrap_or_else(|| Account::blank(user.clone()));
            change(&mut account);
            Ok::<_, StoreError>(Some(account))
        });
        changed.await.map(drop)
    }
}

record!(Account, "account", |user: UserId| keys::account(user));

record!(Visit, "visit", |visit: Visit| keys::visits(&visit.user).key(visit.day));

impl Fact for Visit {}

impl Fact for Account {
    async fn after_write(&self, before: Option<&Self>, store: &Store, stamp: &Stamp) -> Result<()> {
        if Byline::of(before) == Byline::of(Some(self)) {
            return Ok(());
        }
        store.list_changed_author(&self.id, &stamp.trace_id).await
    }

    fn listed(&self) -> Option<(String, Position)> {
        let since =
            self.name.review_state().review_with_reports().filter(|it| it.stage.is_open())?.at;
        Some((keys::names_in_review().pk, Position::timed(since, ItemId::Name(self.id.clone()))))
    }
}

impl Listing<Day> {
    pub fn visits(user: &UserId) -> Self {
        Self::new(keys::visits(user), Order::Ascending, plain_id).strongly()
    }
}

impl Store {
    /// The current bylines of these users. Those who may be hidden are left out.
    pub(crate) async fn bylines(&self, users: Vec<UserId>) -> Result<HashMap<UserId, Byline>> {
        let accounts = self.get_many::<Account>(&users, Read::Strong).await?;
        let byline = |user: UserId| Byline::of(accounts.get(&user)).map(|it| (user, it));
        Ok(users.into_iter().filter_map(byline).collect())
    }

    /// Makes the user's next poll of any list read its page.
    pub async fn note_ties_changed(&self, user: &UserId, stamp: &Stamp) -> Result<()> {
        let now = self.now();
        // No tag is given out just after a change, so one write serves for a whole second's changes.
        let is_recent = |at: &Timestamp| now.duration_since(*at).abs().as_secs() < 1;
        let note = |account: &mut Account| {
            account.ties_changed_at = account.ties_changed_at.filter(is_recent).or(Some(now));
        };
        self.amend(user, stamp, note).await.map(drop)
    }

    pub async fn erased_among(&self, users: &[UserId]) -> Result<Erased> {
        Ok(Erased::among(self.get_many::<Account>(users, Read::Strong).await?.into_values()))
    }
}
