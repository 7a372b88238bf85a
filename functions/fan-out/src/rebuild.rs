//! Restores the inbox and the pull list of a reader who was away.

use std::cmp::Reverse;

use anyhow::Result;
use futures::future::try_join_all;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    PostPosition, UserId,
    people::{Account, UserSeen},
    timelines::{Delivery, REBUILD_ENTRIES, TimelineSettings},
};
use teahouse_store::{Listing, Position, Read, timelines::DeliveredPost};

use crate::{Work, message::Task};

const FOLLOWS_PER_STEP: usize = 500;
const OUTBOXES_AT_ONCE: usize = 20;

/// The checkpoint of a rebuild, which goes through everyone whom the reader follows.
#[derive(Clone, Serialize, Deserialize)]
pub struct Rebuild {
    pub reader: UserId,
    /// The account's `rebuilding_since` at the start. A later return gets its own rebuild.
    returned_at: Option<Timestamp>,
    after: Option<Position>,
    /// The newest entries so far. One more is kept than is restored, to show that the cap was met.
    newest: Vec<DeliveredPost>,
}

impl Work<'_> {
    /// Runs after a reader's first request of a day.
    pub async fn note_visit(&self, visit: &UserSeen) -> Result<Vec<Task>> {
        let reader = &visit.user;
        let pull_list = Listing::pulled_by(&visit.user);
        let (settings, account, pulled) = tokio::try_join!(
            self.store.settings::<TimelineSettings>(),
            self.store.get::<Account>(reader, Read::Strong),
            self.store.list_all(&pull_list),
        )?;
        // An author who is pushed again is removed from a pull list at its reader's next visit.
        let deliveries = self.store.get_many::<Delivery>(&pulled, Read::Eventual).await?;
        let now = self.now();
        let unlisted = deliveries.into_values().filter(|delivery| !delivery.is_listed(now));
        let pairs = unlisted.map(|delivery| (reader.clone(), delivery.author)).collect();
        self.store.sync_pull_lists(pairs, now).await?;

        let returned_at = account.and_then(|account| account.rebuilding_since);
        if returned_at.is_none() && !settings.was_absent(visit.last_seen_at, visit.seen_at) {
            return Ok(Vec::new());
        }
        self.rebuild(Rebuild {
            reader: reader.clone(),
            returned_at,
            after: None,
            newest: Vec::new(),
        })
        .await
    }

    pub async fn rebuild(&self, rebuild: Rebuild) -> Result<Vec<Task>> {
        let Rebuild { reader, returned_at, after, mut newest } = rebuild;
        let following = Listing::following(&reader);
        let page = self.store.list(&following, after.as_ref(), FOLLOWS_PER_STEP).await?;
        let deliveries = self.store.get_many::<Delivery>(&page.values(), Read::Strong).await?;
        let listed = deliveries.values().filter(|delivery| delivery.is_listed(self.now()));
        let pairs = listed.map(|delivery| (reader.clone(), delivery.author.clone())).collect();
        self.store.sync_pull_lists(pairs, self.now()).await?;
        let pushed = deliveries.into_values().filter(Delivery::is_pushed).collect();
        self.keep_newest(&mut newest, pushed).await?;
        if page.resume_after.is_some() {
            let after = page.resume_after;
            return Ok(vec![Task::Rebuild(Rebuild { reader, returned_at, after, newest })]);
        }

        if newest.len() > REBUILD_ENTRIES {
            newest.truncate(REBUILD_ENTRIES);
            self.raise_floor(&reader, newest.last()).await?;
        }
        self.store.restore(&reader, &newest, self.now()).await?;
        if returned_at.is_some() {
            let finish = |account: &mut Account| {
                account.rebuilding_since.take_if(|since| Some(*since) == returned_at);
            };
            let slot = self.store.load(&reader).await?;
            self.store.change_account(&reader, slot, &self.stamp(), finish).await?;
        }
        Ok(Vec::new())
    }

    /// Reads the most recently active authors first, so it can skip those who could add nothing.
    async fn keep_newest(
        &self,
        newest: &mut Vec<DeliveredPost>,
        mut authors: Vec<Delivery>,
    ) -> Result<()> {
        authors.sort_by_key(|delivery| Reverse(delivery.newest_entry));
        for wave in authors.chunks(OUTBOXES_AT_ONCE) {
            let window = PostPosition::start_of_window(self.now());
            let floor = newest.get(REBUILD_ENTRIES).map_or(window, |entry| entry.place);
            let mut reads = Vec::new();
            for delivery in wave.iter().filter(|delivery| delivery.newest_entry >= Some(floor.0)) {
                let outbox = Listing::posts_and_echoes_of(&delivery.author);
                reads.push(self.newest_entries(outbox, floor, REBUILD_ENTRIES + 1));
            }
            newest.extend(try_join_all(reads).await?.into_iter().flatten());
            newest.sort_by_key(|entry| Reverse(entry.place));
            newest.truncate(REBUILD_ENTRIES + 1);
        }
        Ok(())
    }
}
