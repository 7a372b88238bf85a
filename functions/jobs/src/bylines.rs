//! Rewrites an author's cards after a change of name, avatar or level, a ban or an erasure.
//!
//! The author is listed as changed meanwhile, so pages read the account and are right at once.

use anyhow::Result;
use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use teahouse_domain::{TraceId, UserId};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::operations::BylineCursor;

use crate::Jobs;

const PAGES_PER_MESSAGE: usize = 10;
/// An author who has been listed this long has lost their job, as happens in a restore.
const ABANDONED_AFTER: SignedDuration = SignedDuration::from_hours(6);

#[derive(Clone, Serialize, Deserialize)]
pub struct RewriteBylines {
    trace_id: TraceId,
    author: UserId,
    /// The author's entry in the list names this, unless a later change has replaced the job.
    job: TraceId,
    /// `None` once every card has been rewritten.
    cursor: Option<BylineCursor>,
    rewritten: usize,
}

impl Jobs {
    pub(crate) async fn start_bylines(&self, author: &UserId, trace_id: &TraceId) -> Result<()> {
        let job = new_trace_id();
        self.store.list_changed_author(author, &job).await?;
        let cursor = Some(BylineCursor::Posts(None));
        self.rewrite_bylines(RewriteBylines {
            trace_id: trace_id.clone(),
            author: author.clone(),
            job,
            cursor,
            rewritten: 0,
        })
        .await
    }

    pub(crate) async fn rewrite_bylines(&self, mut step: RewriteBylines) -> Result<()> {
        if !self.store.is_authors_job(&step.author, &step.job).await? {
            return Ok(());
        }
        let rewritten_before = step.rewritten;
        for _ in 0..PAGES_PER_MESSAGE {
            let Some(cursor) = step.cursor.take() else { break };
            let (count, next) = self.store.rewrite_bylines(&step.author, cursor).await?;
            step.rewritten += count;
            step.cursor = next;
        }
        match step.cursor {
            Some(_) => self.queue.send_at_once(&[step]).await,
            // The queue's delay lets the last old cards leave the indexes and the caches.
            None if step.rewritten > rewritten_before => self.queue.send(&[step]).await,
            None => Ok(self.store.unlist_changed_author(&step.author, &step.job).await?),
        }
    }

    pub(crate) async fn resume_bylines(&self, trace_id: &TraceId) -> Result<()> {
        for (author, since) in self.store.site_state().await?.changed_authors {
            if self.clock.now().duration_since(since) > ABANDONED_AFTER {
                self.start_bylines(&author, trace_id).await?;
            }
        }
        Ok(())
    }
}
