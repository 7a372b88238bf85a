//! Hot and new posts, of one section or of all.

use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Problem, Result, Viewer,
    extract::{Id, Query},
    paging::{Page, PageQuery, Pager},
    views::PostView,
};
use teahouse_domain::{ids::SectionId, ranking::Scope};
use teahouse_store::{Entry, Listing, Read, Slice};
use utoipa::{IntoParams, ToSchema};

use crate::sections;

#[derive(Default, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    Hot,
    New,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct SortQuery {
    /// `new` is complete. `hot` has at most 1,000 posts and omits those that score 0.
    #[serde(default)]
    #[param(inline)]
    sort: Sort,
}

/// List a section's posts.
#[utoipa::path(get, path = "/v1/sections/{id}/posts", tag = "sections",
    params(("id" = String, Path), SortQuery, PageQuery),
    responses((status = 200, description = "A page of posts", body = Page<PostView>)))]
pub async fn list_section_posts(
    State(api): State<Api>,
    viewer: Viewer,
    Id(id): Id<SectionId>,
    Query(SortQuery { sort }): Query<SortQuery>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<PostView>>> {
    let scope = Scope::Section(id.clone());
    let (_section, page) =
        tokio::try_join!(sections::load(&api, &id), feed(&api, &viewer, &scope, sort, &query))?;
    Ok(Json(page))
}

/// List the posts of all sections.
#[utoipa::path(get, path = "/v1/feed", tag = "sections", params(SortQuery, PageQuery),
    responses((status = 200, description = "A page of posts", body = Page<PostView>)))]
pub async fn get_feed(
    State(api): State<Api>,
    viewer: Viewer,
    Query(SortQuery { sort }): Query<SortQuery>,
    Query(query): Query<PageQuery>,
) -> Result<Json<Page<PostView>>> {
    feed(&api, &viewer, &Scope::Site, sort, &query).await.map(Json)
}

async fn feed(
    api: &Api,
    viewer: &Viewer,
    scope: &Scope,
    sort: Sort,
    query: &PageQuery,
) -> Result<Page<PostView>> {
    let newest = Listing::newest_posts(scope);
    match sort {
        Sort::New => {
            api.page(
                &newest,
                query,
                |ids| async move { api.views(viewer).feed_posts(&ids, None).await },
            )
            .await
        }
        Sort::Hot => {
            hot(api, viewer, scope, Pager::new(api, format!("hot/{}", newest.name()), query)?).await
        }
    }
}

/// A cursor pins its snapshot, so a re-rank between two pages neither repeats nor skips a post.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Place {
    snapshot: u64,
    passed: usize,
}

async fn hot(
    api: &Api,
    viewer: &Viewer,
    scope: &Scope,
    mut pager: Pager<'_, PostView, Place>,
) -> Result<Page<PostView>> {
    let snapshot = match pager.after() {
        None => api.store.current_hot_list(scope, Read::Eventual).await?,
        Some(place) => {
            let pinned = api.store.hot_list(scope, place.snapshot, api.clock.now()).await?;
            let detail = "cursor: its hot list has expired; start again from the first page";
            Some(pinned.ok_or_else(|| Problem::new(StatusCode::GONE, "cursor_expired", detail))?)
        }
    };
    let Some(snapshot) = snapshot else { return pager.finish() };
    let place = |passed: usize| Place { snapshot: snapshot.version, passed };
    let length = snapshot.posts().count();
    while let Some(wanted) = pager.wanted() {
        let start = pager.after().map_or(0, |place| place.passed);
        let ranked = snapshot.posts().zip(1..).skip(start).take(wanted);
        let slice = Slice {
            entries: ranked
                .map(|(value, passed)| Entry { position: place(passed), value })
                .collect(),
            resume_after: (start + wanted < length).then(|| place(start + wanted)),
        };
        let ids: Vec<_> = slice.entries.iter().map(|entry| entry.value.0).collect();
        let mut posts = api.views(viewer).feed_posts(&ids, None).await?;
        pager.take(slice, |(id, score)| {
            let mut post = posts.remove(&id)?;
            post.score = Some(score);
            Some(post)
        })?;
    }
    pager.finish()
}
