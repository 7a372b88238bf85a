//! Changes to accounts.

use teahouse_domain::{account::Account, ids::UserId};

use crate::{Result, Slot, Stamp, Store, StoreError};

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
