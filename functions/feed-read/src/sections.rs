//! The list of sections.

use axum::Json;
use teahouse_api::{
    Api, Result, Viewer,
    extract::Id,
    paging::{Page, PageQuery},
    views::{SectionView, existing_section},
};
use teahouse_domain::{SectionId, posts::Section};
use teahouse_store::Listing;

/// List the sections, by ID.
#[utoipa::path(get, path = "/v1/sections", tag = "sections", params(PageQuery),
    responses((status = 200, description = "A page of sections", body = Page<SectionView>)))]
pub async fn list_sections(
    api: Api,
    viewer: Viewer,
    query: PageQuery,
) -> Result<Json<Page<SectionView>>> {
    let view = |section: Section| SectionView::new(section, &viewer);
    api.page_of_rows(&Listing::sections(), &query, view).await.map(Json)
}

/// Get a section.
#[utoipa::path(get, path = "/v1/sections/{id}", tag = "sections", params(("id" = String, Path)),
    responses((status = 200, description = "The section", body = SectionView)))]
pub async fn get_section(
    api: Api,
    viewer: Viewer,
    Id(id): Id<SectionId>,
) -> Result<Json<SectionView>> {
    Ok(Json(SectionView::new(existing_section(&api.store, &id).await?, &viewer)))
}
