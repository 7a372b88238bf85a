//! A post's thread: its top-level comments, with or without the post.

use std::sync::Arc;

use axum::Json;
use futures::{
    TryFutureExt,
    future::{Either, OptionFuture},
};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Problem, Result,
    extract::{Id, Query},
    paging::{Page, PageQuery},
    views::PostView,
};
use teahouse_domain::{
    CircleId, ExternalId, PostId,
    comments::CommentList,
    operations::Degrade,
    posts::{PageUrl, Post, ThreadSettings},
};
use teahouse_store::{Order, Read, comments::CommentListing};
use utoipa::{IntoParams, ToSchema};

use crate::{
    for_you::ReaderInterests,
    pages::{CommentCursor, Comments, InlineQuery, ListedComment, Paging},
    reader::Reader,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    #[default]
    New,
    Old,
    Hot,
    ForYou,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ListQuery {
    /// `hot` has at most 1,000 scored comments, then the rest newest first. `for_you` begins with
    /// up to 40 chosen for the reader, and goes on as `hot`. Pins lead every order.
    #[serde(default)]
    #[param(inline)]
    sort: Sort,
    /// Only the comments of this circle.
    #[param(value_type = Option<String>, nullable = false)]
    circle: Option<CircleId>,
}

#[derive(Serialize, ToSchema)]
pub struct CommentPage {
    #[serde(flatten)]
    page: Page<ListedComment>,
    thread: ThreadSettings,
    /// From 1 on, a `hot` or `for_you` list that begins here is in the order of `new`.
    degrade_level: Degrade,
}

#[derive(Serialize, ToSchema)]
pub struct Thread {
    /// Null for an article that was emptied with its author, until it is bound again.
    #[schema(required)]
    post: Option<PostView>,
    comments: CommentPage,
}

type Queries = (Query<ListQuery>, PageQuery, Query<InlineQuery>);

async fn top_level(
    reader: &mut Reader,
    id: PostId,
    (Query(ListQuery { sort, circle }), query, Query(inline)): Queries,
) -> Result<(Arc<Post>, CommentPage)> {
    let order = if sort == Sort::Old { Order::Ascending } else { Order::Descending };
    let listing = CommentListing { list: CommentList::top_level(id, circle), order };
    let api = reader.api.clone();
    let paging = Paging::new(&api, format!("{}/{sort:?}", listing.name()), &query, inline)?;
    let user =
        reader.viewer.user().filter(|_| sort == Sort::ForYou && paging.is_at_start()).cloned();
    let interests = OptionFuture::from(user.as_ref().map(|user| ReaderInterests::of(&api, user)));
    let (load_thread, interests) = tokio::join!(reader.load_thread(id, &listing.list), interests);
    let (post, state) = load_thread?;
    let interests = interests.transpose()?.flatten();
    let is_ranked = matches!(sort, Sort::Hot | Sort::ForYou) && reader.level < Degrade::NO_RANKING;
    let hot = state.hot.filter(|_| is_ranked);
    let chosen = match interests.filter(|_| is_ranked) {
        Some(interests) => reader.chosen_for(interests, id, &listing.list, hot).await?,
        None => Vec::new(),
    };
    let comments = Comments { listing, spread: Some(state.spread) };
    let thread = post.thread.clone();
    let page =
        reader.page(&comments, CommentCursor::start(thread.pinned.clone(), chosen, hot), paging);
    let page = reader.unless_hidden(&post, page).await?;
    Ok((post, CommentPage { page, thread, degrade_level: reader.level }))
}

async fn thread(mut reader: Reader, id: PostId, queries: Queries) -> Result<Json<Thread>> {
    let (post, comments) = top_level(&mut reader, id, queries).await?;
    let post = match post.keeps_thread {
        true => None,
        false => Some(reader.views().post_context(&[&post.head]).await?.linked(&post)?),
    };
    Ok(Json(Thread { post, comments }))
}

/// List a post's top-level comments, with your own that are not published yet.
#[utoipa::path(get, path = "/v1/posts/{id}/comments", tag = "comments",
    params(("id" = String, Path), ListQuery, PageQuery, InlineQuery),
    responses((status = 200, description = "A page of comments", body = CommentPage)))]
pub async fn list_comments(
    mut reader: Reader,
    Id(id): Id<PostId>,
    queries: Queries,
) -> Result<Json<CommentPage>> {
    Ok(Json(top_level(&mut reader, id, queries).await?.1))
}

/// Get a post together with its first comments.
#[utoipa::path(get, path = "/v1/posts/{id}/thread", tag = "comments",
    params(("id" = String, Path), ListQuery, PageQuery, InlineQuery),
    responses((status = 200, description = "The post and a page of comments", body = Thread)))]
pub async fn get_thread(
    reader: Reader,
    Id(id): Id<PostId>,
    queries: Queries,
) -> Result<Json<Thread>> {
    thread(reader, id, queries).await
}

/// Exactly one of these must be given.
#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct ArticleQuery {
    #[param(value_type = Option<String>, nullable = false)]
    external_id: Option<ExternalId>,
    #[param(nullable = false)]
    url: Option<String>,
}

/// Find an article's thread, and get its post together with its first comments.
#[utoipa::path(get, path = "/v1/threads", tag = "comments",
    params(ArticleQuery, ListQuery, PageQuery, InlineQuery),
    responses((status = 200, description = "The post and a page of comments", body = Thread)))]
pub async fn find_thread(
    reader: Reader,
    Query(article): Query<ArticleQuery>,
    queries: Queries,
) -> Result<Json<Thread>> {
    let store = &reader.api.store;
    let finding = match (article.external_id, article.url) {
        (Some(id), None) => {
            Either::Left(async move { store.post_known_as(&id, Read::Eventual).await })
        }
        (None, Some(url)) => {
            let url = PageUrl::parse(&url).map_err(|cause| Problem::invalid_query(cause.detail))?;
            Either::Right(async move { store.post_at(&url, Read::Eventual).await })
        }
        _ => return Err(Problem::invalid_query("external_id, url: give one of the two")),
    };
    let not_found = || Problem::not_found("thread_not_found", "no thread is bound to this article");
    let post_id = reader.api.beside_controls(finding.err_into()).await?.1.ok_or_else(not_found)?;
    thread(reader, post_id, queries).await
}
