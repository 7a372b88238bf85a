//! Ranking configurations and experiments.
//!
//! A scope's `Config` holds the versions that a ranking needs. Every version also has a row of its
//! own, written in the same transaction, and those rows are the history.

use jiff::Timestamp;
use teahouse_domain::{
    SectionId, days,
    ranking::{Config, Configs, Experiment, Scope, Version, Weights},
    shifted,
};

use crate::{
    Backoff, Commit, Fact, Item, Listing, Order, Position, Read, Result, Slot, Stamp, Store,
    StoreError,
    keys::{self, Numbered},
    record, whole,
};

record!(Config, "ranking_config", |scope: Scope| keys::ranking_config(scope));
record!(Version, "ranking_version", |(scope, number): (Scope, u64)| {
    keys::ranking_versions(scope).key(Numbered(*number))
});
record!(Experiment, "experiment", |(section, number): (SectionId, u64)| {
    keys::experiments(section).key(Numbered(*number))
});

impl Fact for Config {}
impl Fact for Experiment {}

impl Fact for Version {
    fn listed(&self) -> Option<(String, Position)> {
        let position = Position::timed(self.effect_at, Numbered(self.number));
        self.is_released().then(|| (keys::activations(&self.scope).pk, position))
    }
}

impl Listing<Version> {
    /// A scope's versions, newest first.
    pub fn ranking_versions(scope: &Scope) -> Self {
        Self::new(keys::ranking_versions(scope), Order::Descending, whole).strongly()
    }
}

impl Listing<Experiment> {
    /// A section's experiments, newest first.
    pub fn experiments(section: &SectionId) -> Self {
        Self::new(keys::experiments(section), Order::Descending, whole).strongly()
    }
}

impl Store {
    /// The site's configuration, which `scope` falls back on.
    async fn config_behind(&self, scope: &Scope) -> Result<Config> {
        let site = match scope {
            Scope::Section(_) => self.get(&Scope::Site, Read::Strong).await?,
            Scope::Site => None,
        };
        Ok(site.unwrap_or_else(|| Config::blank(Scope::Site)))
    }

    async fn configs_in_slot(&self, scope: &Scope) -> Result<(Configs, Slot<Config>)> {
        let (slot, site) = tokio::try_join!(self.load(scope), self.config_behind(scope))?;
        let own = slot.fact().cloned().unwrap_or_else(|| Config::blank(scope.clone()));
        Ok((Configs { own, site }, slot))
    }

    pub async fn ranking_configs(&self, scope: &Scope) -> Result<Configs> {
        Ok(self.configs_in_slot(scope).await?.0)
    }

    /// Lets an idempotent `decide` change a configuration, and stores it with the version that
    /// `decide` returns. `decide` is also given the stored version `number`, if there is one.
    pub async fn revise_ranking<E: From<StoreError>>(
        &self,
        scope: &Scope,
        number: Option<u64>,
        stamp: &Stamp,
        decide: impl Fn(&mut Configs, Option<Version>) -> Result<Version, E>,
    ) -> Result<(Configs, Version), E> {
        let mut backoff = Backoff::new();
        loop {
            let (mut configs, slot) = self.configs_in_slot(scope).await?;
            let named = match number {
                Some(number) => self.get(&(scope.clone(), number), Read::Strong).await?,
                None => None,
            };
            let version = decide(&mut configs, named)?;
            if slot.fact() == Some(&configs.own) {
                return Ok((configs, version));
            }
            // The forecasts of the waiting versions may have changed too.
            let waiting = configs.own.waiting(stamp.changed_at);
            let mut rows = Vec::from_iter(waiting.filter(|it| it.number != version.number));
            rows.push(&version);
            let mut puts = vec![self.put(&slot, &configs.own, stamp)?];
            for row in rows {
                puts.push(self.put(&self.load(&(scope.clone(), row.number)).await?, row, stamp)?);
            }
            match self.transact(puts).await? {
                Commit::Done => return Ok((configs, version)),
                Commit::Stale => backoff.wait("a ranking configuration kept changing").await?,
            }
        }
    }

    /// Up to `limit` versions that took effect from `since` to `time`, latest first.
    pub async fn activations(
        &self,
        scope: &Scope,
        time: Timestamp,
        since: Timestamp,
        limit: usize,
    ) -> Result<Vec<Version>> {
        let decode = |position: &Position, _: Item| Ok(position.time().zip(position.timed_id()));
        let listing = Listing::new(keys::activations(scope), Order::Descending, decode);
        // `~` sorts after every number.
        let mut found = Vec::<(Timestamp, u64)>::new();
        let mut after = Some(Position::timed(time, "~"));
        while let Some(position) = after.filter(|_| found.len() < limit) {
            let slice = self.list(&listing, Some(&position), limit - found.len()).await?;
            let slice = slice.down_to(&Position::timed(since, ""));
            found.extend(slice.values());
            after = slice.resume_after;
        }
        let ids: Vec<_> = found.into_iter().map(|(_, number)| (scope.clone(), number)).collect();
        let mut versions = self.get_many::<Version>(&ids, Read::Strong).await?;
        Ok(ids.iter().filter_map(|id| versions.remove(id)).collect())
    }

    pub async fn version_in_force(
        &self,
        scope: &Scope,
        time: Timestamp,
    ) -> Result<Option<Version>> {
        Ok(self.activations(scope, time, Timestamp::UNIX_EPOCH, 1).await?.pop())
    }

    pub async fn weights_a_day_ago(&self, scope: &Scope, now: Timestamp) -> Result<Weights> {
        let day_ago = shifted(now, days(-1));
        let own = self.version_in_force(scope, day_ago);
        let (own, site) = tokio::try_join!(own, self.version_in_force(&Scope::Site, day_ago))?;
        Ok(own.into_iter().chain(site).find_map(|version| version.weights).unwrap_or_default())
    }

    pub async fn latest_experiment(&self, section: &SectionId) -> Result<Option<Experiment>> {
        Ok(self.list_first(&Listing::experiments(section), 1).await?.pop())
    }
}
