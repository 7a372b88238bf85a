//! Reads posts and comments as lists show them: from their cards, or else from the facts.

use std::{collections::HashMap, hash::Hash, sync::Arc};

use jiff::Timestamp;
use teahouse_domain::{
    CommentId, PostId, UserId,
    comments::Comment,
    people::{Account, Byline},
    posts::{Post, PostCard},
};
use teahouse_runtime::{Freshness, RequestRates, ShortCache};
use teahouse_store::{
    BatchRequest, CommentCounts, PostCounts, Read, SiteState,
    comments::{CommentEntry, CommentRow},
    posts::PostRow,
};

use super::Lists;
use crate::Result;

/// This is fifty pages: about a megabyte, or 25 MB if every card were at its limits.
const CACHED_POSTS: usize = 1_000;
const CACHED_COMMENTS: usize = 4_000;
/// What a comment weighs besides its text.
const COMMENT_BYTES: usize = 1_000;

/// This is keyed by item and author, not by list, so a new ranking evicts nothing.
pub(crate) struct CardCache {
    posts: ShortCache<PostId, Option<Arc<LoadedPost>>>,
    comments: ShortCache<CommentId, Option<Arc<LoadedComment>>>,
    pub(super) accounts: ShortCache<UserId, Option<Account>>,
    pub(super) site: ShortCache<(), Arc<SiteState>>,
    pub(super) site_reads: RequestRates<()>,
}

impl Default for CardCache {
    fn default() -> Self {
        let weigh = |loaded: &Option<Arc<LoadedComment>>| {
            let bodies = loaded.iter().flat_map(|it| it.comment.content.bodies());
            COMMENT_BYTES + bodies.map(|body| body.text.len()).sum::<usize>()
        };
        Self {
            posts: ShortCache::new(CACHED_POSTS),
            comments: ShortCache::weighed(CACHED_COMMENTS * COMMENT_BYTES, weigh),
            accounts: ShortCache::new(CACHED_POSTS),
            site: ShortCache::new(1),
            site_reads: RequestRates::default(),
        }
    }
}

pub(super) async fn cached<
    K: Eq + Hash + Clone,
    V: Clone,
    F: Future<Output = Result<HashMap<K, V>>>,
>(
    cache: &ShortCache<K, Option<V>>,
    freshness: Option<Freshness>,
    ids: &[K],
    load: impl FnOnce(Vec<K>) -> F,
) -> Result<HashMap<K, V>> {
    match freshness {
        Some(freshness) => cache.get_many(ids, freshness, load).await,
        None => load(ids.to_vec()).await,
    }
}

/// How much of each post's text is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Excerpt,
    Whole,
}

/// A post in any status. Whoever shows it must check that.
pub struct LoadedPost {
    pub post: Post,
    pub text_truncated: bool,
    pub counts: PostCounts,
    /// Without it, the author's account must be read.
    pub byline: Option<Byline>,
    /// When the post or its thread last changed, if it has a card.
    pub changed_at: Option<Timestamp>,
    /// Whether this is all that anyone, its author included, may read of the post.
    is_complete: bool,
}

impl LoadedPost {
    fn from_card(card: PostCard, counts: PostCounts, changed_at: Option<Timestamp>) -> Self {
        let PostCard { post, text_truncated, has_pending_edit, byline } = card;
        let is_complete = !text_truncated && !has_pending_edit;
        Self { post, text_truncated, counts, byline, changed_at, is_complete }
    }
}

/// A comment in any status. Whoever shows it must check that.
pub(super) struct LoadedComment {
    pub comment: Comment,
    pub counts: CommentCounts,
    pub byline: Option<Byline>,
}

impl Lists {
    pub async fn load_posts(
        &self,
        ids: &[PostId],
        extent: Extent,
    ) -> Result<HashMap<PostId, Arc<LoadedPost>>> {
        let excerpts = |ids| self.excerpts(ids);
        let mut posts = cached(&self.api.cards.posts, self.freshness(), ids, excerpts).await?;
        if extent == Extent::Whole {
            self.complete(&mut posts).await?;
        }
        Ok(posts)
    }

    async fn excerpts(&self, ids: Vec<PostId>) -> Result<HashMap<PostId, Arc<LoadedPost>>> {
        let store = &self.api.store;
        let rows = store.get_many::<PostRow>(&ids, Read::Eventual).await?.into_iter();
        let cards = rows.filter_map(|(id, row)| {
            Some((id, Arc::new(LoadedPost::from_card(row.card?, row.counts, row.changed_at))))
        });
        let mut posts = HashMap::from_iter(cards);
        let others = Vec::from_iter(ids.into_iter().filter(|id| !posts.contains_key(id)));
        let wanted = (others.iter())
            .fold(BatchRequest::default(), |it, id| it.and::<Post>(id).and::<PostCounts>(id));
        let mut found = store.fetch(wanted, Read::Eventual).await?;
        for id in others {
            let Some(post) = found.take::<Post>(&id)? else { continue };
            let counts = found.take(&id)?.unwrap_or_default();
            let loaded = match PostCard::of(&post, None) {
                Some(card) => LoadedPost::from_card(card, counts, None),
                None => LoadedPost {
                    post,
                    text_truncated: false,
                    counts,
                    byline: None,
                    changed_at: None,
                    is_complete: true,
                },
            };
            posts.insert(id, Arc::new(loaded));
        }
        Ok(posts)
    }

    /// Replaces each excerpt that lacks something with the post itself.
    pub(super) async fn complete(
        &self,
        posts: &mut HashMap<PostId, Arc<LoadedPost>>,
    ) -> Result<()> {
        let ids = Vec::from_iter(posts.iter().filter(|(_, it)| !it.is_complete).map(|(id, _)| *id));
        for (id, post) in self.api.store.get_many::<Post>(&ids, Read::Eventual).await? {
            let Some(excerpt) = posts.get_mut(&id) else { continue };
            // An article loses its author when that account is erased.
            let byline =
                excerpt.byline.clone().filter(|_| excerpt.post.head.author == post.head.author);
            *excerpt = Arc::new(LoadedPost {
                post,
                text_truncated: false,
                byline,
                is_complete: true,
                ..**excerpt
            });
        }
        Ok(())
    }

    /// Loads comments. The viewer's `own` are likely to have no card, so they are read at once.
    pub(super) async fn load_comments(
        &self,
        entries: &[CommentEntry],
        own: &[CommentId],
    ) -> Result<HashMap<CommentId, Arc<LoadedComment>>> {
        let mut comments = HashMap::new();
        let mut rows = HashMap::new();
        let mut others = Vec::new();
        for CommentEntry { id, row, .. } in entries {
            match row.clone().and_then(|row| from_card(*id, row)) {
                Some(loaded) => drop(comments.insert(*id, loaded)),
                None => {
                    others.push(*id);
                    rows.extend(row.clone().map(|row| (*id, row)));
                }
            }
        }
        let load = |ids| self.read_comments(ids, rows, own);
        comments.extend(cached(&self.api.cards.comments, self.freshness(), &others, load).await?);
        Ok(comments)
    }

    async fn read_comments(
        &self,
        ids: Vec<CommentId>,
        mut rows: HashMap<CommentId, CommentRow>,
        own: &[CommentId],
    ) -> Result<HashMap<CommentId, Arc<LoadedComment>>> {
        let store = &self.api.store;
        let unread = Vec::from_iter(ids.iter().filter(|id| !rows.contains_key(id)).copied());
        let (at_once, mut later): (Vec<_>, Vec<_>) =
            ids.iter().partition(|id| rows.contains_key(id) || own.contains(id));
        let (more_rows, mut facts) = tokio::try_join!(
            store.get_many::<CommentRow>(&unread, Read::Eventual),
            store.get_many::<Comment>(&at_once, Read::Eventual),
        )?;
        rows.extend(more_rows);
        let cards =
            later.iter().filter_map(|id| Some((*id, from_card(*id, rows.get(id)?.clone())?)));
        let mut comments = HashMap::from_iter(cards);
        later.retain(|id| !comments.contains_key(id));
        facts.extend(store.get_many::<Comment>(&later, Read::Eventual).await?);
        for (id, comment) in facts {
            let CommentRow { card, counts, .. } = rows.remove(&id).unwrap_or_default();
            let byline = card.and_then(|card| card.byline);
            comments.insert(id, Arc::new(LoadedComment { comment, counts, byline }));
        }
        Ok(comments)
    }
}

fn from_card(id: CommentId, row: CommentRow) -> Option<Arc<LoadedComment>> {
    let created_at = row.created_at()?;
    let mut card = row.card?;
    let byline = card.byline.take();
    Some(Arc::new(LoadedComment {
        comment: card.into_comment(id, created_at)?,
        counts: row.counts,
        byline,
    }))
}
