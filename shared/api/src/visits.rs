//! Records each user's first request of a day, which also makes the user exist.

use std::{
    collections::HashSet,
    sync::{Mutex, MutexGuard, PoisonError},
};

use jiff::Timestamp;
use teahouse_domain::{
    account::{Account, Visit},
    ids::UserId,
    time::Day,
    timeline::TimelineSettings,
};
use teahouse_store::{Read, Result, Slot, Stamp, UserCounts};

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
    /// Whether a user who is here now has missed posts while away. It only decides what reads
    /// say and do meanwhile: `fan-out` judges for itself whether to rebuild.
    pub async fn has_missed_posts(
        &self,
        user: &UserId,
        account: Option<&Account>,
        now: Timestamp,
    ) -> Result<bool> {
        let seen_at = account.and_then(|account| account.seen_at);
        if !TimelineSettings::could_be_absent(seen_at, now) {
            return Ok(false);
        }
        let (settings, counts) = tokio::try_join!(
            self.store.settings::<TimelineSettings>(),
            self.store.get::<UserCounts>(user, Read::Eventual),
        )?;
        Ok(settings.was_absent(seen_at, now) && counts.is_some_and(|counts| counts.following > 0))
    }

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
        let now = stamp.changed_at;
        let (_, returning) = tokio::try_join!(
            self.store.create(Slot::vacant(&visit), stamp, visit.clone()),
            self.has_missed_posts(&visit.user, account.fact(), now),
        )?;
        let mark_seen = |account: &mut Account| {
            if account.seen_on.replace(visit.day) != Some(visit.day) {
                account.seen_at = Some(now);
                account.rebuilding_since = returning.then_some(now).or(account.rebuilding_since);
            }
        };
        self.store.change_account(&visit.user, account, stamp, mark_seen).await?;
        self.visits.remember(visit);
        Ok(())
    }
}
