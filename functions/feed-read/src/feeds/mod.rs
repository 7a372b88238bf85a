//! Hot and new posts, of one section or of all.

mod hot;
mod lists;

use std::{collections::HashMap, sync::Arc};

use axum::{Extension, Json};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Result, Viewer,
    extract::{Id, Query},
    paging::{Page, PageQuery, Pager},
    views::{PostCache, PostView, SectionView, existing_section},
};
use teahouse_domain::{PostId, SectionId, VariantName, ranking::Scope};
use teahouse_store::Listing;
use utoipa::{IntoParams, ToSchema};

pub use self::lists::FeedCache;

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    Hot,
    New,
}

#[derive(Deserialize, IntoParams)]
pub struct SortQuery {
    /// `new` is complete. `hot` has the pinned posts, then at most 1,000 that score above 0.
    #[serde(default)]
    #[param(inline)]
    sort: Sort,
}

#[derive(Serialize, ToSchema)]
pub struct Feed {
    #[serde(flatten)]
    page: Page<PostView>,
    /// On the last page: up to three other sections, liveliest first.
    suggested_sections: Vec<SectionView>,
    /// When a hot list was made.
    #[schema(required)]
    ranked_at: Option<Timestamp>,
    /// The variant of the section's experiment that this hot list is from.
    #[schema(required)]
    variant: Option<VariantName>,
    /// For a signed-in reader of a hot list to send with `POST /v1/impressions`.
    #[schema(required)]
    receipt: Option<String>,
}

/// List a section's posts.
#[utoipa::path(get, path = "/v1/sections/{id}/posts", tag = "sections",
    params(("id" = String, Path), SortQuery, PageQuery),
    responses((status = 200, description = "A page of posts", body = Feed)))]
pub async fn list_section_posts(
    api: Api,
    Extension(cache): Extension<Arc<FeedCache>>,
    viewer: Viewer,
    Id(id): Id<SectionId>,
    Query(SortQuery { sort }): Query<SortQuery>,
    query: PageQuery,
) -> Result<Json<Feed>> {
    Request::new(api, cache, viewer, Scope::Section(id)).page(sort, &query).await.map(Json)
}

/// List the posts of all sections.
#[utoipa::path(get, path = "/v1/feed", tag = "sections", params(SortQuery, PageQuery),
    responses((status = 200, description = "A page of posts", body = Feed)))]
pub async fn get_feed(
    api: Api,
    Extension(cache): Extension<Arc<FeedCache>>,
    viewer: Viewer,
    Query(SortQuery { sort }): Query<SortQuery>,
    query: PageQuery,
) -> Result<Json<Feed>> {
    Request::new(api, cache, viewer, Scope::Site).page(sort, &query).await.map(Json)
}

struct Request {
    api: Api,
    cache: Arc<FeedCache>,
    viewer: Viewer,
    scope: Scope,
    now: Timestamp,
}

impl Request {
    fn new(api: Api, cache: Arc<FeedCache>, viewer: Viewer, scope: Scope) -> Self {
        Self { now: api.clock.now(), api, cache, viewer, scope }
    }

    async fn page(&self, sort: Sort, query: &PageQuery) -> Result<Feed> {
        match (sort, &self.scope) {
            (Sort::Hot, _) => self.hot(query).await,
            (Sort::New, Scope::Site) => self.newest(query).await,
            (Sort::New, Scope::Section(id)) => {
                Ok(tokio::try_join!(existing_section(&self.api.store, id), self.newest(query))?.1)
            }
        }
    }

    async fn newest(&self, query: &PageQuery) -> Result<Feed> {
        let listing = Listing::newest_posts(&self.scope);
        let mut pager = Pager::new(&self.api, listing.name(), query)?;
        let mut suggested = vec![];
        while let Some(wanted) = pager.wanted() {
            let slice = self.api.store.list(&listing, pager.after(), wanted).await?;
            let mut posts;
            (posts, suggested) =
                self.load(&slice.values(), slice.resume_after.is_none(), None).await?;
            pager.take(slice, |id| posts.remove(&id))?;
        }
        Ok(Feed::new(pager.finish()?, suggested))
    }

    /// Loads the posts and, if they end the list, the sections to suggest.
    async fn load(
        &self,
        ids: &[PostId],
        are_last: bool,
        cache: Option<&PostCache>,
    ) -> Result<(HashMap<PostId, PostView>, Vec<SectionView>)> {
        let cache = cache.map(|it| (it, self.now));
        let posts = self.api.views(&self.viewer).feed_posts(ids, self.scope.section(), cache);
        tokio::try_join!(posts, async {
            if are_last { self.suggestions().await } else { Ok(vec![]) }
        })
    }
}

impl Feed {
    fn new(page: Page<PostView>, suggested: Vec<SectionView>) -> Self {
        let suggested_sections = if page.is_last() { suggested } else { Vec::new() };
        Self { page, suggested_sections, ranked_at: None, variant: None, receipt: None }
    }
}
