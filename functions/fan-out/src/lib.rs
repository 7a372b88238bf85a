//! Delivers posts to their followers' inboxes.

use anyhow::{Result, bail};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    event::{Change, Event},
    ids::{TraceId, UserId},
};
use teahouse_runtime::{
    Host, JobQueue, Worker,
    batch::{FromBus, Handles, Job, each_message},
};
use teahouse_store::{Listing, Position, Store};

const PAGE: usize = 500;

pub struct FanOut {
    store: Store,
    queue: JobQueue,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Message {
    Event(FromBus),
    NextPage(NextPage),
}

#[derive(Serialize, Deserialize)]
struct NextPage {
    trace_id: TraceId,
    task: Task,
    after: Position,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Task {
    /// One post to all followers.
    Deliver { author: UserId, post: Position },
    /// All posts to one follower.
    Backfill { author: UserId, follower: UserId },
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Event(event) => event.name(),
            Self::NextPage(_) => "next_page",
        }
    }

    fn trace_id(&self) -> Option<&TraceId> {
        match self {
            Self::Event(event) => event.trace_id(),
            Self::NextPage(page) => Some(&page.trace_id),
        }
    }
}

impl Worker for FanOut {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self { store: host.store()?, queue: host.queue("FAN_OUT_QUEUE_URL")? })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        each_message("fan-out", batch, self).await
    }
}

impl Handles<Message> for FanOut {
    async fn run(&self, message: &Message) -> Result<()> {
        match message {
            Message::Event(event) => self.start(&event.detail).await,
            Message::NextPage(page) => {
                self.page(&page.trace_id, page.task.clone(), Some(&page.after)).await
            }
        }
    }
}

impl FanOut {
    async fn start(&self, event: &Event) -> Result<()> {
        let task = match &event.change {
            Change::PostPublished(post) => {
                let position = Position::timed(post.created_at, post.id);
                self.store.add_to_outbox(&post.author, &position).await?;
                Task::Deliver { author: post.author.clone(), post: position }
            }
            Change::FollowAdded(follow) => {
                self.store.record_follower(follow, event.version, true).await?;
                Task::Backfill {
                    author: follow.followed.clone(),
                    follower: follow.follower.clone(),
                }
            }
            Change::FollowRemoved(follow) => {
                return Ok(self.store.record_follower(follow, event.version, false).await?);
            }
            other => bail!("`{}` is not an event to fan out", other.name()),
        };
        self.page(&event.trace_id, task, None).await
    }

    async fn page(&self, trace_id: &TraceId, task: Task, after: Option<&Position>) -> Result<()> {
        let resume_after = match &task {
            Task::Deliver { author, post } => {
                let followers = self.store.list(&Listing::followers(author), after, PAGE).await?;
                self.store.deliver(author, std::slice::from_ref(post), &followers.values()).await?;
                followers.resume_after
            }
            Task::Backfill { author, follower } => {
                let outbox = self.store.list(&Listing::outbox(author), after, PAGE).await?;
                let posts: Vec<_> =
                    outbox.entries.into_iter().map(|entry| entry.position).collect();
                self.store.deliver(author, &posts, std::slice::from_ref(follower)).await?;
                outbox.resume_after
            }
        };
        let next = resume_after.map(|after| NextPage { trace_id: trace_id.clone(), task, after });
        self.queue.send(next.as_slice()).await
    }
}
