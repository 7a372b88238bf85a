//! Moves authors between push and pull as their followers, or the threshold, change.

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use teahouse_domain::{
    delivery::{Delivery, Mode, Turn},
    ids::UserId,
    timeline::TimelineSettings,
};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{AuthorShard, Listing, Position, Read, StoreError, UserCounts};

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

    /// An author with no delivery yet needs one, or a sweep would never find them.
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
        Ok(self.list_next_page(self.steer(author, None).await?).await?.1)
    }

    /// Records a post, if there is one, and points the author's delivery the right way. It looks
    /// again after each write, in case the count or the settings changed meanwhile.
    pub async fn steer(&self, author: &UserId, post: Option<Timestamp>) -> Result<Delivery> {
        let turn = new_turn();
        for _ in 0..MAX_ROUNDS {
            let (settings, counts, slot) = tokio::try_join!(
                self.store.settings::<TimelineSettings>(),
                self.store.get::<UserCounts>(author, Read::Strong),
                self.store.load::<Delivery>(author),
            )?;
            let (pull, stamp) =
                (settings.pulls_author_of(counts.unwrap_or_default().followers), self.stamp());
            let steered = |stored: Option<Delivery>| {
                let mut delivery = stored.unwrap_or_else(|| Delivery::new(author.clone()));
                delivery.newest_entry = delivery.newest_entry.max(post);
                delivery.steer(pull, stamp.changed_at, &turn);
                delivery
            };
            let wanted = steered(slot.fact().cloned());
            if slot.fact() == Some(&wanted) {
                return Ok(wanted);
            }
            self.store.revise(slot, &stamp, |it| Ok::<_, StoreError>(Some(steered(it)))).await?;
        }
        bail!("an author's delivery kept changing")
    }

    /// Puts an author who is being listed on the pull lists of one more page of followers. Any
    /// worker may try; the one whose checkpoint is stored queues the next page.
    pub async fn list_next_page(&self, delivery: Delivery) -> Result<(Delivery, Vec<Task>)> {
        let Delivery { author, mode: mode @ Mode::Listing { after, .. }, .. } = &delivery else {
            return Ok((delivery, Vec::new()));
        };
        let (followers, after) =
            (Listing::followers(author), after.as_ref().map(Position::of_user));
        let page = self.store.list(&followers, after.as_ref(), FOLLOWERS_PER_LISTING).await?;
        let readers = self.active(page.values()).await?;
        let pairs = readers.into_iter().map(|reader| (reader, author.clone())).collect();
        self.store.sync_pull_lists(pairs, self.now()).await?;

        let next = match page.resume_after {
            Some(last) => {
                Mode::Listing { after: Some(last.to_string().parse()?), turn: new_turn() }
            }
            None => Mode::Pulled,
        };
        let advance = |mut stored: Option<Delivery>| {
            stored.iter_mut().filter(|it| it.mode == *mode).for_each(|it| it.mode = next.clone());
            Ok::<_, StoreError>(stored)
        };
        let stored =
            self.store.revise(self.store.load(author).await?, &self.stamp(), advance).await?;
        let stored = stored.context("a delivery has gone")?;
        let goes_on = stored.mode == next && next != Mode::Pulled;
        Ok((stored, Vec::from_iter(goes_on.then(|| Task::Review { author: author.clone() }))))
    }
}
