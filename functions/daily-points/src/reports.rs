//! Corrects the totals and levels in daily reports, after a repair has changed what a day was worth.

use anyhow::{Result, bail};
use teahouse_domain::{
    controls::Controls,
    levels::Levels,
    points::{Earner, oldest_online_day},
    time::Day,
};
use teahouse_store::{Books, Commit, Listing, Read, Stamp};

use crate::{DailyPoints, side_by_side};

/// A round is lost only to another worker, which has then made progress.
const MAX_ROUNDS: usize = 50;

impl DailyPoints {
    /// Covers the repaired day and every later one, as far as they are still shown.
    pub(crate) async fn correct_reports(&self, earners: &[Earner], stamp: &Stamp) -> Result<()> {
        let levels = self.store.settings::<Controls>().await?.levels();
        let correcting = earners.iter().map(|it| self.correct_reports_of(it, &levels, stamp));
        side_by_side(correcting.collect()).await.map(drop)
    }

    async fn correct_reports_of(
        &self,
        earner: &Earner,
        levels: &Levels,
        stamp: &Stamp,
    ) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let Some(books) = self.store.books(vec![earner.clone()], Read::Strong).await?.pop()
            else {
                return Ok(());
            };
            if books.unposted.is_some() {
                self.post_leftover(&books, stamp).await?;
            } else if self.commit_corrections(&books, levels, stamp).await? == Commit::Done {
                return Ok(());
            }
        }
        bail!("a balance kept changing")
    }

    async fn commit_corrections(
        &self,
        books: &Books,
        levels: &Levels,
        stamp: &Stamp,
    ) -> Result<Commit> {
        let Earner { user, day } = &books.earner;
        let today = Day::of(stamp.changed_at, &self.zone).max(*day);
        let shown = Listing::points_days(user, oldest_online_day(today).max(*day), today);
        let mut days = self.store.list_all(&shown).await?;
        days.reverse();
        // The lines are the same, so the archive has them already.
        for (balance, row) in books.balance.corrected_reports(&days, levels) {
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
