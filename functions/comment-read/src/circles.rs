//! The circles of a thread.

use axum::Json;
use serde::Serialize;
use teahouse_api::{
    Result,
    extract::Id,
    paging::{Page, PageQuery},
};
use teahouse_domain::{CircleId, PostId, comments::CommentList};
use teahouse_store::{CircleCounts, Listing, Read};
use utoipa::ToSchema;

use crate::reader::Reader;

#[derive(Serialize, ToSchema)]
pub struct Circle {
    id: CircleId,
    /// Published comments at any depth.
    comment_count: i64,
}

/// List the circles of a thread that have comments, by ID.
#[utoipa::path(get, path = "/v1/posts/{id}/circles", tag = "comments", params(("id" = String, Path), PageQuery),
    responses((status = 200, description = "A page of circles", body = Page<Circle>)))]
pub async fn list_circles(
    mut reader: Reader,
    Id(post): Id<PostId>,
    query: PageQuery,
) -> Result<Json<Page<Circle>>> {
    let (stored, _) = reader.load_thread(post, &CommentList::Thread(post)).await?;
    let api = &reader.api;
    let listing = Listing::circles(post);
    let page = api.page(&listing, &query, |ids| async move {
        let ids: Vec<_> = ids.into_iter().map(|id| (post, id)).collect();
        let counts = api.store.get_many::<CircleCounts>(&ids, Read::Eventual).await?;
        let in_use = counts.into_iter().filter(|(_, counts)| counts.comments > 0);
        let view = |((_, id), counts): ((PostId, CircleId), CircleCounts)| {
            (id.clone(), Circle { id, comment_count: counts.comments })
        };
        Ok(in_use.map(view).collect())
    });
    reader.unless_hidden(&stored, page).await.map(Json)
}
