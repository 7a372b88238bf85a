//! Versions of the rules, one row each.

use teahouse_domain::{
    Invalid,
    points::{Correction, Rulebook, RulesVersion, Run},
};

use crate::{
    Backoff, Commit, Fact, Listing, Order, Result, Slot, Stamp, Store, StoreError,
    keys::{self, Numbered},
    record, whole,
};

record!(RulesVersion, "rules_version", |number: u64| keys::rules_versions().key(Numbered(*number)));

impl Fact for RulesVersion {}

impl Listing<RulesVersion> {
    /// All versions, newest first.
    pub fn rules_versions() -> Self {
        Self::new(keys::rules_versions(), Order::Descending, whole).strongly()
    }
}

impl Store {
    pub async fn rulebook(&self) -> Result<Rulebook> {
        self.list_all(&Listing::rules_versions()).await.map(Rulebook::new)
    }

    /// Stores `version` under the next number. A `repair` is started in the same transaction, so
    /// that a past day's rules cannot change without it.
    pub async fn add_rules<E: From<StoreError> + From<Invalid>>(
        &self,
        mut version: RulesVersion,
        repair: Option<Run>,
        stamp: &Stamp,
    ) -> Result<RulesVersion, E> {
        let mut backoff = Backoff::new();
        loop {
            let rulebook = self.rulebook().await?;
            let base = rulebook.latest_number();
            version.number = base + 1;
            rulebook.check_addition(&version)?;
            let mut puts = vec![self.put(&Slot::vacant(&version.number), &version, stamp)?];
            if let Some(run) = &repair {
                let (slot, shards) =
                    tokio::try_join!(self.load::<Run>(&run.id), self.shard_count_for(run))?;
                let correction = Some(Correction { actions: version.actions.clone(), base });
                let run =
                    Run { shards, correction, ..run.started_after(slot.fact(), stamp.changed_at) };
                puts.push(self.put(&slot, &run, stamp)?);
            }
            match self.transact(puts).await? {
                Commit::Done => return Ok(version),
                Commit::Stale => backoff.wait("the rules kept changing").await?,
            }
        }
    }
}
