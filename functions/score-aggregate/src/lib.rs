//! Ranks each section's recent posts, and all of them together, into hot lists.

use anyhow::{Context, Result};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use jiff::Timestamp;
use serde::Deserialize;
use teahouse_domain::{
    ids::{SectionId, TraceId},
    ranking::{CANDIDATE_WINDOW, HotList, Scope, Weights},
};
use teahouse_runtime::{
    Clock, Host, Worker,
    batch::{Handles, Job, each_message},
};
use teahouse_store::{Listing, Position, Store};

const SECTIONS_AT_ONCE: usize = 8;
const CANDIDATES_PER_READ: usize = 5_000;

pub struct ScoreAggregate {
    store: Store,
    clock: Clock,
}

/// The schedule's message. Ranking reads the clock, so a late one does no harm.
#[derive(Deserialize)]
struct Tick {
    #[serde(rename = "scheduled_time")]
    _scheduled_time: Timestamp,
}

impl Job for Tick {
    fn name(&self) -> &'static str {
        "rank"
    }

    fn trace_id(&self) -> Option<&TraceId> {
        None
    }
}

impl Worker for ScoreAggregate {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self { store: host.store()?, clock: host.clock.clone() })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("score-aggregate", batch, self).await
    }
}

impl Handles<Tick> for ScoreAggregate {
    /// A section that fails keeps its last list, as does the site; the others are still ranked.
    async fn run(&self, _: &Tick) -> Result<()> {
        let now = self.clock.now();
        let (mut site, mut failure) = (HotList::default(), Ok(()));
        for sections in self.store.list_all(&Listing::sections()).await?.chunks(SECTIONS_AT_ONCE) {
            let mut ranking = Vec::new();
            for section in sections {
                ranking.push(self.rank(&section.id, now));
            }
            for (section, outcome) in sections.iter().zip(join_all(ranking).await) {
                match outcome {
                    // The site's best posts are all among their own sections' best.
                    Ok(list) => site.consider(list.posts().iter().copied()),
                    Err(error) => {
                        failure = Err(error).with_context(|| format!("section `{}`", section.id))
                    }
                }
            }
        }
        failure?;
        Ok(self.store.replace_hot_list(&Scope::Site, &site, now).await?)
    }
}

impl ScoreAggregate {
    async fn rank(&self, section: &SectionId, now: Timestamp) -> Result<HotList> {
        let (weights, listing) = (Weights::default(), Listing::candidates(section));
        let mut list = HotList::default();
        let mut after = Some(Position::timed(now.saturating_sub(CANDIDATE_WINDOW)?, ""));
        while let Some(position) = after {
            let slice = self.store.list(&listing, Some(&position), CANDIDATES_PER_READ).await?;
            let candidates = slice.values().into_iter().filter(|post| post.created_at <= now);
            list.consider(candidates.map(|post| weights.score(&post, now)));
            after = slice.resume_after.filter(|position| position.time() <= Some(now));
        }
        self.store.replace_hot_list(&Scope::Section(section.clone()), &list, now).await?;
        Ok(list)
    }
}
