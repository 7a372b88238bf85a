//! Turns likes and reads into a reader's interests.

use std::collections::HashMap;

use anyhow::{Result, anyhow};
use futures::future::{join_all, try_join_all};
use jiff::Timestamp;
use teahouse_domain::{
    comment::Comment,
    event::Event,
    ids::{CommentId, Target, TraceId, UserId},
    like::LikeHead,
    post::Post,
    semantic::{Gesture, Interests, Signal, Sketch},
};
use teahouse_store::{CommentVector, Read, Stamp, StoreError};

use crate::{Shift, vectors::Vectors};

pub struct Heard {
    user: UserId,
    at: Timestamp,
    trace_id: TraceId,
    signals: Vec<Signal>,
}

impl Shift<'_> {
    pub(crate) async fn hear_like(
        &self,
        event: &Event,
        like: &LikeHead,
        is_on: bool,
    ) -> Result<Option<Heard>> {
        let Some(vectors) = &self.vectors else { return Ok(None) };
        let sketch = if is_on { self.note_sketch(vectors, like.target).await? } else { None };
        // An imported like counts from when it was given.
        let at = if event.version == 1 { like.created_at } else { event.at };
        let (gesture, at_micros) = (Gesture::Like, at.as_microsecond());
        let signal =
            Signal { gesture, target: like.target, version: event.version, at_micros, sketch };
        let (user, trace_id) = (like.user.clone(), event.trace_id.clone());
        Ok(Some(Heard { user, at: event.at, trace_id, signals: vec![signal] }))
    }

    pub(crate) async fn hear_reads(
        &self,
        trace_id: &TraceId,
        user: &UserId,
        comments: &[CommentId],
        at: Timestamp,
    ) -> Result<Option<Heard>> {
        let Some(vectors) = &self.vectors else { return Ok(None) };
        let mut reading = Vec::new();
        for &id in comments {
            reading.push(async move {
                let (gesture, target) = (Gesture::Read, Target::Comment(id));
                let sketch = self.note_sketch(vectors, target).await?;
                anyhow::Ok(Signal {
                    gesture,
                    target,
                    version: 0,
                    at_micros: at.as_microsecond(),
                    sketch,
                })
            });
        }
        let mut signals = try_join_all(reading).await?;
        signals.retain(|signal| signal.sketch.is_some());
        Ok(Some(Heard { user: user.clone(), at, trace_id: trace_id.clone(), signals }))
    }

    /// Sees that the target's sketch is stored, and gives the empty one that a signal holds.
    async fn note_sketch(&self, vectors: &Vectors, target: Target) -> Result<Option<Sketch>> {
        if self.store.sketches(&[target], &vectors.encoder).await?.is_empty() {
            let Some(sketch) = self.sketch_of(vectors, target).await? else { return Ok(None) };
            self.store.keep_sketch(target, &vectors.encoder, sketch).await?;
        }
        Ok(Some(Sketch::default()))
    }

    /// `None` unless it is published, and has text.
    async fn sketch_of(&self, vectors: &Vectors, target: Target) -> Result<Option<Sketch>> {
        let text = match target {
            Target::Post(id) => {
                let post = self.embed.posts.get(self.store, id, self.embed.clock.now()).await?;
                let body = post.as_deref().and_then(|post: &Post| post.content.public_body());
                body.map(|it| {
                    Vec::from_iter(it.title.iter().chain(&it.text).map(String::as_str)).join("\n")
                })
            }
            Target::Comment(id) => {
                let comment =
                    self.embed.comments.get(self.store, id, self.embed.clock.now()).await?;
                let Some(Comment { head, content, .. }) = comment.as_deref() else {
                    return Ok(None);
                };
                let stored = self.store.get::<CommentVector>(&head.into(), Read::Eventual).await?;
                match stored.map(|it| it.embedding) {
                    Some(it) if it.encoder == vectors.encoder && content.is_published() => {
                        return Ok(Some(it.vector.sketch()));
                    }
                    _ => content.public_body().map(|body| body.text.clone()),
                }
            }
        };
        let Some(text) = text.filter(|text| !text.is_empty()) else { return Ok(None) };
        Ok(Some(vectors.of(&text).await?.vector.sketch()))
    }

    /// Makes one write for each reader, and gives each message its outcome.
    pub(crate) async fn note(&self, outcomes: Vec<Result<Option<Heard>>>) -> Vec<Result<()>> {
        let (mut by_user, mut writes) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for heard in outcomes.iter().flatten().flatten() {
            by_user.entry(heard.user.clone()).or_default().push(heard);
        }
        for (user, heard) in &by_user {
            writes.push(async move { (user.clone(), self.note_for(user, heard).await) });
        }
        let written = HashMap::<_, _>::from_iter(join_all(writes).await);
        let outcome =
            |heard: Result<Option<Heard>>| match heard?.and_then(|it| written.get(&it.user)) {
                Some(Err(error)) => Err(anyhow!("{error:#}")),
                _ => Ok(()),
            };
        outcomes.into_iter().map(outcome).collect()
    }

    async fn note_for(&self, user: &UserId, heard: &[&Heard]) -> Result<()> {
        let Some((vectors, first)) = self.vectors.as_ref().zip(heard.first()) else {
            return Ok(());
        };
        // Asked last, because encoding can outlast the wait with which an erasure begins.
        let (erased, slot) = tokio::try_join!(
            self.store.erased_among(std::slice::from_ref(user)),
            self.store.load::<Interests>(user)
        )?;
        let current = heard.iter().filter(|it| !erased.covers(user, it.at));
        let signals = Vec::from_iter(current.flat_map(|it| it.signals.iter().cloned()));
        if signals.is_empty() {
            return Ok(());
        }
        let stamp = Stamp { changed_at: self.embed.clock.now(), trace_id: first.trace_id.clone() };
        let noting = self.store.revise(slot, &stamp, |interests| {
            let mut interests = interests.unwrap_or_default();
            interests.note(&vectors.encoder, &signals);
            Ok::<_, StoreError>(Some(interests))
        });
        Ok(noting.await.map(drop)?)
    }
}
