//! The follow timeline.

mod outboxes;
mod poll;
mod sources;

use axum::{Extension, Json};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Api, Caller, OwnAccount, Result,
    extract::Query,
    paging::{Page, PageQuery, Pager},
    views::PostView,
};
use teahouse_domain::people::ListKind;
use teahouse_store::Position;
use utoipa::{IntoParams, ToSchema};

use self::{poll::Poll, sources::Sources};

pub use self::outboxes::RecentPosts;

#[derive(Serialize, ToSchema)]
pub struct Timeline {
    #[serde(flatten)]
    page: Page<PostView>,
    /// You were away, and your inbox is being restored. Until then, posts may be missing if you
    /// follow more than 200 accounts.
    rebuilding: bool,
    /// The list ends here because you follow more than 200 accounts, or have had ties to more than
    /// 400. Older posts may exist.
    truncated: bool,
    /// With `truncated`: nothing later than this is missing.
    #[schema(required)]
    complete_since: Option<Timestamp>,
    /// On a first page: the `since` for your next poll.
    #[schema(required)]
    next_since: Option<String>,
}

#[derive(Deserialize, IntoParams)]
pub struct SinceQuery {
    /// Only what has arrived since: an earlier `next_since`, or an RFC 3339 time. A poll misses
    /// nothing, and may repeat a post.
    #[param(nullable = false)]
    since: Option<String>,
}

/// Your own and followed accounts' posts, newest first.
#[utoipa::path(get, path = "/v1/timeline", tag = "timeline", security(("token" = [])), params(SinceQuery, PageQuery),
    responses((status = 200, description = "A page of the timeline", body = Timeline)))]
pub async fn get_timeline(
    api: Api,
    Extension(recent): Extension<RecentPosts>,
    caller: Caller,
    Extension(account): Extension<OwnAccount>,
    Query(SinceQuery { since }): Query<SinceQuery>,
    query: PageQuery,
) -> Result<Json<Timeline>> {
    let reader = &caller.user;
    let viewer = caller.as_viewer();
    let now = caller.stamp.changed_at;
    let since = since.filter(|since| !since.is_empty());
    let poll = since.as_deref().map(|since| Poll::open(&api, reader, since)).transpose()?;
    let list = format!("timeline/{}/{reader}", since.as_deref().unwrap_or_default());
    let mut pager = Pager::new(&api, list, &query)?;
    let is_first_page = pager.after().is_none();

    let mut sources = Sources::new(&api, &recent, &account, poll.as_ref(), now);
    while let Some(wanted) = pager.wanted() {
        let slice = sources.next(pager.after(), wanted).await?;
        let ids: Vec<_> = slice.entries.iter().map(|entry| entry.value.post).collect();
        let (posts, context) = api.views(&viewer).posts_in_context(&ids).await?;
        let authors = posts.iter().map(|post| &post.head.author);
        sources.skip(authors.filter(|author| !context.ties.show(author, ListKind::Timeline)));
        let mut views = context.list(&posts, ListKind::Timeline);
        pager.take(slice, |posting| views.remove(&posting.post))?;
    }

    let next_since = match &poll {
        _ if !is_first_page => None,
        // The next poll must still find the posts that the rebuild has yet to restore.
        Some(_) if sources.has_gaps => since,
        _ => Some(
            Poll::following(poll.as_ref(), &sources.fresh, pager.after(), now)
                .seal(&api, reader)?,
        ),
    };
    let truncated_at = sources.truncated_at.as_ref().filter(|_| pager.after().is_none());
    Ok(Json(Timeline {
        rebuilding: sources.is_rebuilding(),
        truncated: truncated_at.is_some(),
        complete_since: truncated_at.and_then(Position::time),
        next_since,
        page: pager.finish()?,
    }))
}
