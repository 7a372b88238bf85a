//! Records each user's first request of a day, which also makes the user exist.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use teahouse_domain::{
    account::{Account, Visit},
    ids::UserId,
    time::Day,
};
use teahouse_store::{Result, Slot, Stamp, StoreError};

use crate::Services;

const REMEMBERED_VISITS: usize = 20_000;

/// Visits that this instance knows to be stored, so that later requests read nothing for them.
#[derive(Default)]
pub struct Visits(Mutex<HashSet<Visit>>);

impl Visits {
    fn known(&self) -> MutexGuard<'_, HashSet<Visit>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn remember(&self, visit: Visit) {
        let mut known = self.known();
        if known.len() >= REMEMBERED_VISITS {
            known.clear();
        }
        known.insert(visit);
    }
}

pub struct UnrecordedVisit {
    visit: Visit,
    account: Slot<Account>,
}

impl Services {
    pub(crate) async fn unrecorded_visit(
        &self,
        user: UserId,
        day: Day,
    ) -> Result<Option<UnrecordedVisit>> {
        let visit = Visit { user, day };
        if self.visits.known().contains(&visit) {
            return Ok(None);
        }
        let account = self.store.load::<Account>(&visit.user).await?;
        if account.fact().is_some_and(|account| account.seen_on == Some(day)) {
            self.visits.remember(visit);
            return Ok(None);
        }
        Ok(Some(UnrecordedVisit { visit, account }))
    }

    pub(crate) async fn record_visit(
        &self,
        unrecorded: UnrecordedVisit,
        stamp: &Stamp,
    ) -> Result<()> {
        let UnrecordedVisit { visit, account } = unrecorded;
        // The account is written last, because it is what says that the visit is stored.
        self.store.create(Slot::vacant(&visit), stamp, visit.clone()).await?;
        let mark_seen = |account: Option<Account>| {
            let account = account.unwrap_or_else(|| Account::blank(visit.user.clone()));
            Ok::<_, StoreError>(Some(Account { seen_on: Some(visit.day), ..account }))
        };
        self.store.revise(account, stamp, mark_seen).await?;
        self.visits.remember(visit);
        Ok(())
    }
}
