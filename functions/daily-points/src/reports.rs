//! Corrects the totals and levels in daily reports, after a repair has changed what a day was worth.

use anyhow::{Result, bail};
use teahouse_domain::{
    Day,
    operations::Controls,
    points::{Earner, Levels, oldest_online_day},
};
use teahouse_store::{Commit, Listing, Read, Stamp, points::SettlementInput};

use crate::{DailyPoints, concurrently};

/// A round fails only when another worker has made progress.
const MAX_ROUNDS: usize = 50;

impl DailyPoints {
    /// Corrects the repaired day and every later one that is still in the ledger.
    pub(crate) async fn correct_reports(&self, earners: &[Earner], stamp: &Stamp) -> Result<()> {
        let levels = self.store.settings::<Controls>().await?.levels();
        let correcting = earners.iter().map(|it| self.correct_reports_of(it, &levels, stamp));
        concurrently(correcting.collect()).await.map(drop)
    }

    async fn correct_reports_of(
        &self,
        earner: &Earner,
        levels: &Levels,
        stamp: &Stamp,
    ) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let Some(input) =
                self.store.settlement_inputs(vec![earner.clone()], Read::Strong).await?.pop()
            else {
                return Ok(());
            };
            if input.unposted.is_some() {
                self.post_leftover(&input, stamp).await?;
            } else if self.commit_corrections(&input, levels, stamp).await? == Commit::Done {
                return Ok(());
            }
        }
        bail!("a balance kept changing")
    }

    async fn commit_corrections(
        &self,
        input: &SettlementInput,
        levels: &Levels,
        stamp: &Stamp,
    ) -> Result<Commit> {
        let Earner { user, day } = &input.earner;
        let today = Day::of(stamp.changed_at, &self.zone).max(*day);
        let shown = Listing::points_days(user, oldest_online_day(today).max(*day), today);
        let mut days = self.store.list_all(&shown).await?;
        days.reverse();
        // The lines do not change, so the archive already has them.
        for (balance, row) in input.balance.corrected_reports(&days, levels) {
            let Some(journal) = &balance.journal else { continue };
            if self.store.save_balance(user, &balance).await? == Commit::Stale
                || self.store.post_journal(user, journal, row, stamp).await? == Commit::Stale
            {
                return Ok(Commit::Stale);
            }
        }
        Ok(Commit::Done)
    }
}
