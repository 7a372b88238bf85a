//! Gives each submitted revision of a post or comment its verdict.
//!
//! There are no rules on content, so every revision that is still the latest is approved.

use anyhow::{Result, bail};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use teahouse_domain::{comment::Comment, event::Change, post::Post};
use teahouse_runtime::{
    Clock, Host, Worker,
    batch::{FromBus, Handles, each_message},
};
use teahouse_store::{Fact, Stamp, Store, StoreError};

pub struct Screen {
    store: Store,
    clock: Clock,
}

impl Worker for Screen {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self { store: host.store()?, clock: host.clock.clone() })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("screen", batch, self).await
    }
}

impl Handles<FromBus> for Screen {
    async fn run(&self, FromBus { detail: event }: &FromBus) -> Result<()> {
        let stamp = Stamp { changed_at: self.clock.now(), trace_id: event.trace_id.clone() };
        match event.change {
            Change::PostSubmitted { id, revision } => {
                self.rule_on(&id, &stamp, |post: &mut Post| post.content.approve(revision)).await
            }
            Change::CommentSubmitted { id, revision } => {
                self.rule_on(&id, &stamp, |comment: &mut Comment| comment.content.approve(revision))
                    .await
            }
            ref other => bail!("`{}` is not an event for screening", other.name()),
        }
    }
}

impl Screen {
    async fn rule_on<F: Fact>(
        &self,
        id: &F::Id,
        stamp: &Stamp,
        verdict: impl Fn(&mut F),
    ) -> Result<()> {
        let slot = self.store.load::<F>(id).await?;
        let apply = |mut fact: Option<F>| {
            fact.iter_mut().for_each(&verdict);
            Ok::<_, StoreError>(fact)
        };
        self.store.revise(slot, stamp, apply).await?;
        Ok(())
    }
}
