//! Acts on reports. One puts its item in the queue, and enough from established members hold it.

use std::cmp::Reverse;

use anyhow::Result;
use teahouse_domain::{
    Act, Cause, ItemId,
    moderation::{AuditAction, AuditEntry},
};
use teahouse_store::Listing;

use crate::Work;

/// This limits what one report can cost. An item with more is in the queue anyway.
const REPORTS_READ: usize = 500;
/// Users choose the categories, so there could be as many as reports.
const CATEGORIES_KEPT: usize = 5;

impl Work<'_> {
    /// It counts the stored reports and not the events, so repeats change nothing.
    pub(crate) async fn count_reports(&self, item: &ItemId, round: u32) -> Result<()> {
        let listing = Listing::reports(item, round);
        let enough = self.screener.settings.policy.reports_to_hold;
        let (reports, slot) = tokio::try_join!(
            self.store.list_first(&listing, REPORTS_READ),
            self.store.load_item(item)
        )?;
        let mut categories = Vec::from_iter(reports.iter().map(|report| report.category.clone()));
        let times =
            |category: &_| reports.iter().filter(|report| report.category == *category).count();
        categories.sort_by_cached_key(|category| (Reverse(times(category)), category.clone()));
        categories.dedup();
        categories.truncate(CATEGORIES_KEPT);
        let established = reports.iter().filter(|report| report.is_established).count();
        let holds = established >= enough && slot.item().is_some_and(|item| !item.is_official());
        let count = reports.len().min(enough);
        let audit = holds.then(|| AuditEntry {
            at: self.stamp.changed_at,
            by: None,
            action: AuditAction::HoldReported,
            subject: item.to_string(),
            detail: None,
        });
        let act = Act::Report { round, cause: Cause::Reports { count, categories }, holds };
        Ok(self.store.moderate(slot, &act, audit, &self.stamp).await.map(drop)?)
    }
}
