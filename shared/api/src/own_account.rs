//! The signed-in user's account, read at most once in a request.

use std::sync::Arc;

use teahouse_domain::{UserId, people::Account};
use teahouse_store::{Read, Result, Slot, Store};
use tokio::sync::OnceCell;

/// An extension of every request that has a token. The read is eventually consistent.
#[derive(Clone)]
pub struct OwnAccount {
    user: UserId,
    slot: Arc<OnceCell<Slot<Account>>>,
}

impl OwnAccount {
    pub(crate) fn of(user: UserId) -> Self {
        Self { user, slot: Arc::default() }
    }

    pub fn user(&self) -> &UserId {
        &self.user
    }

    pub async fn read(&self, store: &Store) -> Result<&Slot<Account>> {
        self.slot.get_or_try_init(|| store.load_as(&self.user, Read::Eventual)).await
    }
}
