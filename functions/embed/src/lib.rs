//! Runs the sentence encoder: for comments' vectors and topics, for readers' interests, and for
//! what screening is unsure of.

mod comments;
mod interests;
mod message;
mod second_look;
mod vectors;

use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use aws_lambda_events::sqs::{SqsBatchResponse, SqsEvent};
use futures::future::join_all;
use teahouse_domain::{
    comment::Comment,
    event::Change,
    ids::Target,
    post::Post,
    semantic::{EncoderSettings, Labeller, Task},
};
use teahouse_runtime::{Clock, Host, JobQueue, Targets, Worker, batch::Report};
use teahouse_store::Store;
use tokio::sync::OnceCell;

use self::{
    interests::Heard,
    message::Message,
    vectors::{Shelf, Vectors},
};

pub struct Embed {
    store: Store,
    shelf: Shelf,
    posts: Targets<Post>,
    comments: Targets<Comment>,
    post_screen: JobQueue,
    comment_screen: JobQueue,
    clock: Clock,
}

/// One batch, under the settings as they were read after its messages had been sent.
struct Shift<'a> {
    embed: &'a Embed,
    store: &'a Store,
    /// `None` while no encoder is in use.
    vectors: Option<Arc<Vectors>>,
    labeller: OnceCell<Labeller>,
}

impl Worker for Embed {
    type Batch = SqsEvent;
    type Failures = SqsBatchResponse;

    fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            store: host.store()?,
            shelf: Shelf::new(host.bucket("MODERATION_BUCKET")?),
            posts: Targets::default(),
            comments: Targets::default(),
            post_screen: host.queue("POST_SCREEN_QUEUE_URL")?,
            comment_screen: host.queue("COMMENT_SCREEN_QUEUE_URL")?,
            clock: host.clock.clone(),
        })
    }

    async fn handle(&self, batch: SqsEvent) -> SqsBatchResponse {
        let (mut report, messages) = Report::open::<Message>("embed", batch);
        let outcomes = match self.shift().await {
            Ok(shift) => {
                let mut running = Vec::new();
                for message in &messages {
                    running.push(shift.run(&message.job));
                }
                shift.note(join_all(running).await).await
            }
            Err(error) => messages.iter().map(|_| Err(anyhow!("{error:#}"))).collect(),
        };
        messages.iter().zip(outcomes).for_each(|(message, it)| report.record(message, it));
        report.close()
    }
}

impl Embed {
    async fn shift(&self) -> Result<Shift<'_>> {
        let EncoderSettings { parts } = self.store.settings().await?;
        let vectors = self.shelf.vectors_of(parts).await;
        Ok(Shift { embed: self, store: &self.store, vectors, labeller: OnceCell::new() })
    }
}

impl Shift<'_> {
    /// What it gives is stored once for each reader, when the whole batch has run.
    async fn run(&self, message: &Message) -> Result<Option<Heard>> {
        match message {
            Message::Event(event) => match &event.detail.change {
                Change::CommentPublished(_) if self.vectors.is_none() => Ok(None),
                Change::CommentPublished(head) | Change::CommentEdited(head) => {
                    self.refresh(head.id).await.map(|()| None)
                }
                Change::CommentRemoved(head) => {
                    self.store.remove_sketch_unless_published(Target::Comment(head.id)).await?;
                    self.refresh(head.id).await.map(|()| None)
                }
                Change::PostRemoved(head) => {
                    self.store.remove_sketch_unless_published(Target::Post(head.id)).await?;
                    Ok(None)
                }
                Change::LikeAdded(like) => self.hear_like(&event.detail, like, true).await,
                Change::LikeRemoved(like) => self.hear_like(&event.detail, like, false).await,
                other => bail!("`{}` is not an event for the encoder", other.name()),
            },
            Message::Job(job) => match &job.task {
                Task::Refresh(id) => self.refresh(*id).await.map(|()| None),
                Task::NoteReads { user, comments, at } => {
                    self.hear_reads(&job.trace_id, user, comments, *at).await
                }
                Task::LookAgain { item, revision } => {
                    self.look_again(&job.trace_id, item, *revision).await.map(|()| None)
                }
            },
        }
    }
}
