//! Moves authors between push and pull as their followers, or the threshold, change.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use teahouse_domain::{
    UserId,
    timelines::{Delivery, DeliveryMode, TimelineSettings, Turn},
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{Listing, Position, Read, StoreError, UserCounts, timelines::AuthorShard};

use crate::{Work, message::Task};

const AUTHORS_PER_SWEEP: usize = 500;
const FOLLOWERS_PER_LISTING: usize = 500;
/// A round is repeated only if its inputs changed while it ran.
const MAX_ROUNDS: usize = 8;

fn new_turn() -> Turn {
    new_trace_id()
}

impl Work<'_> {
    pub async fn sweep(&self, shard: AuthorShard, after: Option<&Position>) -> Result<Vec<Task>> {
        let authors = self.store.list(&shard.authors(), after, AUTHORS_PER_SWEEP).await?;
        let mut tasks = self.find_unsettled(&authors.values()).await?;
        tasks.extend(authors.resume_after.map(|after| Task::Sweep { shard, after: Some(after) }));
        Ok(tasks)
    }

    /// Finds authors whose mode must change. One with no `Delivery` needs one, for sweeps to find.
    pub async fn find_unsettled(&self, authors: &[UserId]) -> Result<Vec<Task>> {
        let (settings, counts, deliveries) = tokio::try_join!(
            self.store.settings::<TimelineSettings>(),
            self.store.get_many::<UserCounts>(authors, Read::Strong),
            self.store.get_many::<Delivery>(authors, Read::Strong),
        )?;
        let unsettled = authors.iter().filter(|&author| {
            let pull = settings.pulls_author_of(counts.get(author).map_or(0, |it| it.followers));
            deliveries.get(author).is_none_or(|delivery| !delivery.is_settled(pull))
        });
        Ok(unsettled.map(|author| Task::Review { author: author.clone() }).collect())
    }

    pub async fn review(&self, author: &UserId) -> Result<Vec<Task>> {
        Ok(self.list_next_page(self.update_mode(author, None).await?).await?.1)
    }

    /// Records the time of a post, if there is one, and moves the author towards push or pull. It
    /// reads again after each write, in case the count or the settings changed meanwhile.
    pub async fn update_mode(&self, author: &UserId, post: Option<Timestamp>) -> Result<Delivery> {
        let turn = new_turn();
        for _ in 0..MAX_ROUNDS {
            let (settings, counts, slot) = tokio::try_join!(
                self.store.settings::<TimelineSettings>(),
                self.store.get::<UserCounts>(author, Read::Strong),
                self.store.load::<Delivery>(author),
            )?;
            let pull = settings.pulls_author_of(counts.unwrap_or_default().followers);
            let stamp = self.stamp();
            let updated = |stored: Option<Delivery>| {
                let mut delivery = stored.unwrap_or_else(|| Delivery::new(author.clone()));
                delivery.update_mode(pull, stamp.changed_at, &turn);
                delivery.record_entry(post);
                delivery
            };
            let wanted = updated(slot.fact().cloned());
            if slot.fact() == Some(&wanted) {
                return Ok(wanted);
            }
            let was_pulled = slot.fact().is_some_and(|it| !it.is_pushed());
            self.store.revise(slot, &stamp, |it| Ok::<_, StoreError>(Some(updated(it)))).await?;
            if was_pulled && wanted.is_pushed() {
                self.shorten_leaving(&wanted).await?;
            }
        }
        bail!("an author's delivery kept changing")
    }

    /// Once posts are pushed again, every unpushed one is in the outbox. So only now can the
    /// newest of them decide how long the author stays on pull lists.
    async fn shorten_leaving(&self, delivery: &Delivery) -> Result<()> {
        let outbox = Listing::outbox(&delivery.author).strongly();
        let mut slice = self.store.list(&outbox, None, 1).await?;
        let newest = slice.entries.pop().map(|entry| entry.position).or(slice.resume_after);
        let mode = DeliveryMode::leaving(newest.and_then(|it| it.time()), self.now());
        let shorten = |stored: &mut Delivery| {
            if stored.mode == delivery.mode {
                stored.mode = mode.clone();
            }
        };
        self.store.amend(&delivery.author, &self.stamp(), shorten).await?;
        Ok(())
    }

    /// Adds an author to the pull lists of the next page of followers. Any worker may try, and the
    /// one whose checkpoint is stored queues the page after that.
    pub async fn list_next_page(&self, delivery: Delivery) -> Result<(Delivery, Vec<Task>)> {
        let Delivery { author, mode: mode @ DeliveryMode::Listing { after, .. }, .. } = &delivery
        else {
            return Ok((delivery, Vec::new()));
        };
        let followers = Listing::followers(author);
        let after = after.as_ref().map(Position::of_user);
        let page = self.store.list(&followers, after.as_ref(), FOLLOWERS_PER_LISTING).await?;
        let readers = self.active(page.values()).await?;
        let pairs = readers.into_iter().map(|reader| (reader, author.clone())).collect();
        self.store.sync_pull_lists(pairs, self.now()).await?;

        let next = match page.resume_after {
            Some(last) => {
                DeliveryMode::Listing { after: Some(last.to_string().parse()?), turn: new_turn() }
            }
            None => DeliveryMode::Pulled,
        };
        let advance = |stored: &mut Delivery| {
            if stored.mode == *mode {
                stored.mode = next.clone();
            }
        };
        let stored = self
            .store
            .amend(author, &self.stamp(), advance)
            .await?
            .context("a delivery has gone")?;
        let goes_on = stored.mode == next && next != DeliveryMode::Pulled;
        Ok((stored, Vec::from_iter(goes_on.then(|| Task::Review { author: author.clone() }))))
    }
}
