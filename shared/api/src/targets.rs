//! The post or comment that a request answers or likes.
//!
//! In a spike every request has the same one, and its key would take more reads than a partition
//! gives. So a busy one is cached, and any other is read as it now is.

use std::sync::Arc;

use jiff::Timestamp;
use teahouse_domain::{
    comment::Comment,
    ids::{CommentId, PostId},
    post::Post,
};
use teahouse_runtime::{Demand, ShortCache};
use teahouse_store::{Read, Record, Store};

use crate::{
    Caller, Problem, Result, Services,
    views::{check_open, post_not_found},
};

/// Each can be 400 KB.
const BUSY_TARGETS: usize = 32;

pub(crate) struct Targets<T: Record> {
    demand: Demand<T::Id>,
    busy: ShortCache<T::Id, Option<Arc<T>>>,
}

impl<T: Record> Default for Targets<T> {
    fn default() -> Self {
        Self { demand: Demand::default(), busy: ShortCache::new(BUSY_TARGETS) }
    }
}

impl<T: Record> Targets<T> {
    async fn get(&self, store: &Store, id: T::Id, now: Timestamp) -> Result<Option<Arc<T>>> {
        let load = async { Ok(store.get::<T>(&id, Read::Strong).await?.map(Arc::new)) };
        if self.demand.is_busy(id.clone(), now) {
            return self.busy.get_or_load(&id, now, load).await;
        }
        load.await
    }
}

impl Services {
    /// The post, if it is published.
    pub async fn open_post(&self, caller: &Caller, id: PostId) -> Result<Arc<Post>> {
        let post = self.posts.get(&self.store, id, self.clock.now()).await?;
        let post: Arc<Post> = post.ok_or_else(post_not_found)?;
        check_open(post.content.status(), &post.head.author, &caller.user, post_not_found)?;
        Ok(post)
    }

    /// The comment, if it is published.
    pub async fn open_comment(
        &self,
        caller: &Caller,
        id: CommentId,
        missing: fn() -> Problem,
    ) -> Result<Arc<Comment>> {
        let comment = self.comments.get(&self.store, id, self.clock.now()).await?;
        let comment: Arc<Comment> = comment.ok_or_else(missing)?;
        check_open(comment.content.status(), &comment.head.author, &caller.user, missing)?;
        Ok(comment)
    }
}
