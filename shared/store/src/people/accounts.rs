//! How accounts and visits are stored and changed.

use teahouse_domain::{
    Day, ItemId, UserId,
    people::{Account, Erased, Visit},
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
    pub async fn erased_among(&self, users: &[UserId]) -> Result<Erased> {
        Ok(Erased::among(self.get_many::<Account>(users, Read::Strong).await?.into_values()))
    }
}
