//! The reads of one request, and how old a cached result of each may be.

use std::{collections::HashMap, sync::Arc};

use axum::{Extension, extract::FromRequestParts, http::request::Parts};
use jiff::Timestamp;
use teahouse_api::{
    Api, Problem, Result, Viewer,
    views::{CacheAccess, CommentCache, CommentView, Views, comment_not_found, post_not_found},
};
use teahouse_domain::{
    CommentId, Fingerprint, PostId, Status, UserId, comments::CommentList, operations::Degrade,
    posts::Post,
};
use teahouse_runtime::{Freshness, RequestRates, ShortCache};
use teahouse_store::{
    BatchRequest, Position, Read, Slice,
    comments::{CommentListing, HotComments, ListState},
};

use crate::for_you::Candidates;

/// A post can be 400 KB, and a snapshot is at most 40 KB.
const CACHED_THREADS: usize = 32;
const CACHED_SNAPSHOTS: usize = 100;
/// Each vector takes 1.5 KB.
const CACHED_VECTORS: usize = 5_000;
const CACHED_ENTRIES: usize = 20_000;

type SliceKey = (CommentListing, Option<Position>, usize);

pub struct Caches {
    request_rates: RequestRates<Fingerprint>,
    comments: CommentCache,
    threads: ShortCache<CommentList, (Option<Arc<Post>>, ListState)>,
    /// This is keyed by viewer too, because a banned author can still read their own thread.
    published: ShortCache<(PostId, Option<UserId>), bool>,
    slices: ShortCache<SliceKey, Slice<CommentId>>,
    snapshots: ShortCache<(CommentList, u64), Option<Arc<HotComments>>>,
    candidates: ShortCache<CommentList, Arc<Candidates>>,
}

impl Default for Caches {
    fn default() -> Self {
        Self {
            request_rates: RequestRates::default(),
            comments: CommentCache::default(),
            threads: ShortCache::new(CACHED_THREADS),
            published: ShortCache::new(CACHED_ENTRIES),
            slices: ShortCache::weighed(CACHED_ENTRIES, |slice| slice.entries.len() + 2),
            snapshots: ShortCache::new(CACHED_SNAPSHOTS),
            candidates: ShortCache::weighed(CACHED_VECTORS, |candidates| candidates.size()),
        }
    }
}

pub struct Reader {
    pub api: Api,
    pub viewer: Viewer,
    pub level: Degrade,
    caches: Arc<Caches>,
    now: Timestamp,
    /// How old text may be, along with everything else that decides who may read it.
    text: Freshness,
}

impl FromRequestParts<Api> for Reader {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self> {
        let Ok(viewer) = Viewer::from_request_parts(parts, api).await;
        let caches = Extension::<Arc<Caches>>::from_request_parts(parts, api).await;
        let Extension(caches) = caches.map_err(Problem::internal)?;
        let now = api.clock.now();
        // An anonymous answer is cached whole, so its parts must be fresh or their ages would add
        // up.
        let is_shared = viewer.user().is_some()
            && caches.request_rates.is_busy(Fingerprint::of(&[parts.uri.path()]), now);
        let text = if is_shared { now.into() } else { Freshness::current(now) };
        Ok(Self { api: api.clone(), viewer, level: Degrade::default(), caches, now, text })
    }
}

impl Reader {
    pub fn views(&self) -> Views<'_> {
        self.api.views(&self.viewer)
    }

    fn cached(&self) -> CacheAccess<'_> {
        CacheAccess { cache: &self.caches.comments, text: self.text, counts: self.text }
    }

    /// How old order and counts may be.
    fn order(&self) -> Freshness {
        if self.level >= Degrade::STALE_LISTS { Freshness::any(self.now) } else { self.text }
    }

    /// Reads a post, the state of one of its lists, and the degrade level, in one round trip. The
    /// caller must make its further reads through [`Self::unless_hidden`].
    pub async fn load_thread(
        &mut self,
        id: PostId,
        list: &CommentList,
    ) -> Result<(Arc<Post>, ListState)> {
        let load = async {
            let wanted = BatchRequest::default().and::<Post>(&id).and::<ListState>(list);
            let mut found = self.api.store.fetch(wanted, Read::Eventual).await?;
            Ok((found.take(&id)?.map(Arc::new), found.take(list)?.unwrap_or_default()))
        };
        let load_thread = self.caches.threads.get_or_load(list, self.text, load);
        let (controls, (post, state)) = self.api.beside_controls(load_thread).await?;
        self.level = controls.degrade;
        let is_visible = |post: &Arc<Post>| match post.content.status() {
            Status::Published => true,
            Status::Deleted => post.has_thread(),
            _ => self.viewer.is(&post.head.author),
        };
        Ok((post.filter(is_visible).ok_or_else(post_not_found)?, state))
    }

    /// Runs `reads` while checking that no ban or erasure hides the post, to save a round trip.
    pub async fn unless_hidden<T>(
        &self,
        post: &Post,
        reads: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let cached = self.cached();
        let posts = [post];
        let (hidden, read) =
            tokio::try_join!(self.views().hidden_posts(&posts, Some(cached)), reads)?;
        hidden.is_empty().then_some(read).ok_or_else(post_not_found)
    }

    /// Checks that the viewer may read a comment's replies, and reads the degrade level. Returns
    /// the comment's post, and whether its replies are sharded.
    pub async fn parent(&mut self, id: CommentId) -> Result<(PostId, bool)> {
        let views = self.views();
        let parent = views.parent(id, self.cached());
        let (controls, parent) = self.api.beside_controls(parent).await?;
        self.level = controls.degrade;
        Ok(parent)
    }

    /// Checks that the viewer may read the post, because a thread is hidden with its post.
    pub async fn check_published(&self, post: PostId) -> Result<()> {
        let load = self.views().may_read_thread(post);
        let key = (post, self.viewer.user().cloned());
        let is_published = self.caches.published.get_or_load(&key, self.text, load);
        is_published.await?.then_some(()).ok_or_else(comment_not_found)
    }

    /// Reads the public entries of a list.
    pub async fn listed(
        &self,
        listing: &CommentListing,
        spread: bool,
        after: Option<&Position>,
        limit: usize,
    ) -> Result<Slice<CommentId>> {
        let load = async { Ok(self.api.store.list_comments(listing, spread, after, limit).await?) };
        let key = (listing.clone(), after.cloned(), limit);
        self.caches.slices.get_or_load(&key, self.order(), load).await
    }

    /// Reads the snapshot, or the later one that has replaced it in the ring.
    pub async fn hot(&self, list: &CommentList, version: u64) -> Result<Option<Arc<HotComments>>> {
        let load = async { Ok(self.api.store.hot_comments(list, version).await?.map(Arc::new)) };
        self.caches.snapshots.get_or_load(&(list.clone(), version), self.now, load).await
    }

    pub async fn candidates(
        &self,
        list: &CommentList,
        gather: impl Future<Output = Result<Candidates>>,
    ) -> Result<Arc<Candidates>> {
        self.caches
            .candidates
            .get_or_load(list, self.order(), async { gather.await.map(Arc::new) })
            .await
    }

    pub async fn comments(&self, ids: &[CommentId]) -> Result<HashMap<CommentId, CommentView>> {
        let cached = CacheAccess { counts: self.order(), ..self.cached() };
        self.views().thread_comments(ids, Some(cached)).await
    }
}
