//! Removes an account's data from every table. The account itself holds the checkpoint.
//!
//! The queue delays a job's first message until every request and worker that began before the
//! account was marked has ended. Those that begin later see the mark, and write nothing for it.

use anyhow::{Result, bail};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    TraceId, UserId,
    events::Change,
    people::{Account, Erasure},
};
use teahouse_runtime::{
    Clock, Host, JobQueue, Worker,
    batch::{FromBus, Handles, Job, each_message},
    logs::new_trace_id,
};
use teahouse_store::{Read, Stamp, Store};

/// This is enough to erase an ordinary account with one message.
const PAGES_PER_MESSAGE: usize = 20;

pub struct Erase {
    store: Store,
    queue: JobQueue,
    clock: Clock,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Event(Box<FromBus>),
    Step(ContinueErasure),
}

/// Asks for the next pages, starting from the stored checkpoint.
#[derive(Serialize, Deserialize)]
struct ContinueErasure {
    trace_id: TraceId,
    user: UserId,
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Event(event) => event.name(),
            Self::Step(_) => "erase_more",
        }
    }
}

impl Worker for Erase {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            store: host.store()?,
            queue: host.queue("ERASURE_QUEUE_URL")?,
            clock: host.clock.clone(),
        })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("erase", batch, self).await
    }
}

impl Handles<Message> for Erase {
    async fn run(&self, message: &Message, trace_id: &TraceId) -> Result<()> {
        match message {
            Message::Step(ContinueErasure { user, .. }) => self.advance(user, trace_id).await,
            Message::Event(event) => match &event.detail.change {
                Change::UserErasing { user } => self.advance(user, trace_id).await,
                other => bail!("`{}` is not an event of an erasure", other.name()),
            },
        }
    }
}

impl Erase {
    async fn advance(&self, user: &UserId, trace_id: &TraceId) -> Result<()> {
        let stamp = Stamp { changed_at: self.clock.now(), trace_id: trace_id.clone() };
        let Some(before) = self.checkpoint(user).await? else { return Ok(()) };
        let mut job = Erasure { writer: Some(new_trace_id()), ..before.clone() };
        for _ in 0..PAGES_PER_MESSAGE {
            job.after = self.store.erase_page(user, job.part, job.after, &stamp).await?;
            // Another worker is ahead. Once it has finished, any rows of this user are new and must
            // stay.
            if self.checkpoint(user).await?.as_ref() != Some(&before) {
                return Ok(());
            }
            match job.part.next() {
                _ if job.after.is_some() => {}
                Some(next) => job.part = next,
                None => return self.finish(user, &stamp).await,
            }
        }
        let save = |account: &mut Account| {
            account.erasure.iter_mut().filter(|it| **it == before).for_each(|it| *it = job.clone());
        };
        // If two workers did the same pages, only the one whose checkpoint was stored continues.
        if self.store.amend(user, &stamp, save).await?.and_then(|it| it.erasure) == Some(job) {
            self.queue
                .send_at_once(&[ContinueErasure { trace_id: trace_id.clone(), user: user.clone() }])
                .await?;
        }
        Ok(())
    }

    async fn checkpoint(&self, user: &UserId) -> Result<Option<Erasure>> {
        Ok(self.store.get::<Account>(user, Read::Strong).await?.and_then(|account| account.erasure))
    }

    /// Erases the balance last, after the days that it is made from.
    async fn finish(&self, user: &UserId, stamp: &Stamp) -> Result<()> {
        let revision = self.store.erase_balance(user).await?;
        let now = self.clock.now();
        let end = |account: &mut Account| {
            if account.is_being_erased() {
                account.end_erasure(now, revision);
            }
        };
        Ok(self.store.amend(user, stamp, end).await.map(drop)?)
    }
}
