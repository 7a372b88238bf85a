//! Stores a host's action or an operator's adjustment, at most once.

use teahouse_domain::{
    GrantId,
    points::{Grant, GrantHead},
};
use teahouse_store::points::Adjusted;

use crate::{Caller, Problem, Result, Services, creation::Attempt};

impl Services {
    /// Stores a grant. A retry skips `head`, so it gets the first answer even if the rules changed.
    pub async fn grant(
        &self,
        caller: &Caller,
        attempt: &Attempt,
        reason: Option<String>,
        head: impl AsyncFnOnce(GrantId) -> Result<GrantHead>,
    ) -> Result<Grant> {
        let id = GrantId::for_request(&caller.user, &attempt.key);
        let slot = attempt.slot::<Grant>(&self.store, &id).await?;
        let grant = match slot.fact() {
            Some(first) => first.clone(),
            None => {
                let grant = Grant {
                    head: head(id).await?,
                    active: true,
                    reason,
                    created_by: caller.user.clone(),
                    created_at: caller.stamp.changed_at,
                    request: attempt.fingerprint.clone(),
                };
                grant.check()?;
                match grant.head.is_adjustment() {
                    true => self.adjust(grant, caller).await?,
                    false => self.store.create(slot, &caller.stamp, grant).await?,
                }
            }
        };
        attempt.check_same_as(&grant.request)?;
        Ok(grant)
    }

    async fn adjust(&self, grant: Grant, caller: &Caller) -> Result<Grant> {
        match self.store.adjust(grant, |time| self.day_of(time), &caller.stamp).await? {
            Adjusted::Stored(grant) => Ok(*grant),
            Adjusted::Overdrawn { available } => Err(Problem::conflict(
                "insufficient_points",
                format!(
                    "points: the user has {available}, counting adjustments that await settlement"
                ),
            )),
        }
    }
}
