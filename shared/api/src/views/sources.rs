//! Reads the records that are the same for every viewer, through a short cache if there is one.

use std::collections::HashMap;

use jiff::Timestamp;
use teahouse_domain::{
    CommentId, PostId, UserId,
    comments::Comment,
    people::Account,
    posts::{Card, Post},
};
use teahouse_runtime::{Freshness, ShortCache};
use teahouse_store::{CommentCounts, PostCounts, Read, Record, Store};

use crate::Result;

/// This is fifty pages: about a megabyte, or 25 MB if every card were at its limits.
const CACHED_POSTS: usize = 1_000;
const CACHED_COMMENTS: usize = 4_000;
/// What a comment weighs besides its text.
const COMMENT_BYTES: usize = 1_000;

/// This is keyed by post and author, not by list, so a new ranking evicts nothing.
pub struct PostCache {
    cards: ShortCache<PostId, Option<Card>>,
    originals: ShortCache<PostId, Option<Card>>,
    counts: ShortCache<PostId, Option<PostCounts>>,
    accounts: ShortCache<UserId, Option<Account>>,
}

impl Default for PostCache {
    fn default() -> Self {
        Self {
            cards: ShortCache::new(CACHED_POSTS),
            originals: ShortCache::new(CACHED_POSTS / 4),
            counts: ShortCache::new(CACHED_POSTS),
            accounts: ShortCache::new(CACHED_POSTS),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct PostLoader<'a> {
    pub store: &'a Store,
    pub cache: Option<(&'a PostCache, Timestamp)>,
}

impl PostLoader<'_> {
    pub async fn cards(self, ids: &[PostId]) -> Result<HashMap<PostId, Card>> {
        self.records(|cache| &cache.cards, ids).await
    }

    pub async fn counts(self, ids: &[PostId]) -> Result<HashMap<PostId, PostCounts>> {
        self.records(|cache| &cache.counts, ids).await
    }

    pub async fn accounts(self, ids: &[UserId]) -> Result<HashMap<UserId, Account>> {
        self.records(|cache| &cache.accounts, ids).await
    }

    /// A shared post may be in no section, and so have no stored card.
    pub async fn originals(self, ids: &[PostId]) -> Result<HashMap<PostId, Card>> {
        let load = |ids: Vec<PostId>| async move {
            let posts = self.store.get_many::<Post>(&ids, Read::Eventual).await?;
            Ok(posts.into_iter().map(|(id, post)| (id, Card::of(&post))).collect())
        };
        match self.cache {
            Some((cache, now)) => cache.originals.get_many(ids, now, load).await,
            None => load(ids.to_vec()).await,
        }
    }

    async fn records<T: Record + Clone>(
        self,
        part: fn(&PostCache) -> &ShortCache<T::Id, Option<T>>,
        ids: &[T::Id],
    ) -> Result<HashMap<T::Id, T>> {
        records(self.store, self.cache.map(|(cache, now)| (part(cache), now.into())), ids).await
    }
}

pub struct CommentCache {
    pub(super) comments: ShortCache<CommentId, Option<Comment>>,
    pub(super) counts: ShortCache<CommentId, Option<CommentCounts>>,
    pub(super) accounts: ShortCache<UserId, Option<Account>>,
}

impl Default for CommentCache {
    fn default() -> Self {
        let weigh = |comment: &Option<Comment>| {
            let bodies = comment.iter().flat_map(|it| it.content.bodies());
            COMMENT_BYTES + bodies.map(|body| body.text.len()).sum::<usize>()
        };
        Self {
            comments: ShortCache::weighed(CACHED_COMMENTS * COMMENT_BYTES, weigh),
            counts: ShortCache::new(CACHED_COMMENTS),
            accounts: ShortCache::new(CACHED_COMMENTS),
        }
    }
}

/// How much of a page of comments may come from the cache.
#[derive(Clone, Copy)]
pub struct CacheAccess<'a> {
    pub cache: &'a CommentCache,
    /// How old comments and their authors' profiles may be. Both can be removed.
    pub text: Freshness,
    pub counts: Freshness,
}

type Part<'a, T> = (&'a ShortCache<<T as Record>::Id, Option<T>>, Freshness);

pub(super) async fn records<T: Record + Clone>(
    store: &Store,
    cache: Option<Part<'_, T>>,
    ids: &[T::Id],
) -> Result<HashMap<T::Id, T>> {
    let load = |ids: Vec<T::Id>| async move { Ok(store.get_many(&ids, Read::Eventual).await?) };
    match cache {
        Some((cache, wanted)) => cache.get_many(ids, wanted, load).await,
        None => load(ids.to_vec()).await,
    }
}
