//! Pages of a scan in which one row gives any number of items.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use teahouse_api::{Problem, Result, Services};
use teahouse_store::{Entry, Slice};
use utoipa::{IntoParams, ToSchema};

/// Lambda answers with at most 6 MB, and escapes the body once more on the way.
const MAX_PAGE_BYTES: usize = 2_000_000;

#[derive(Deserialize, IntoParams)]
pub struct ScanQuery {
    /// The `next_cursor` of the previous page.
    #[param(nullable = false)]
    cursor: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Stretch)]
pub struct ScanPage<T: ToSchema> {
    items: Vec<T>,
    /// Only null means the end: a page can be empty, and still have a successor.
    #[schema(required)]
    next_cursor: Option<String>,
}

pub struct PagedScan<'a> {
    pub api: &'a Services,
    /// Only cursors that were made under this name are accepted.
    pub name: String,
}

impl PagedScan<'_> {
    pub fn place<P: DeserializeOwned>(&self, query: &ScanQuery) -> Result<Option<P>> {
        let cursor = query.cursor.as_deref().filter(|cursor| !cursor.is_empty());
        cursor.map(|cursor| self.api.cursors.open("cursor", &self.name, cursor)).transpose()
    }

    pub fn whole<T: ToSchema>(
        &self,
        items: Vec<T>,
        next: Option<impl Serialize>,
    ) -> Result<ScanPage<T>> {
        Ok(ScanPage {
            items,
            next_cursor: next.map(|next| self.api.cursors.seal(&self.name, &next)).transpose()?,
        })
    }

    /// Makes a page of as many whole rows as fit.
    pub fn fitting<T: Serialize + ToSchema, P: Serialize>(
        &self,
        slice: Slice<Vec<T>, P>,
    ) -> Result<ScanPage<T>> {
        let mut items = Vec::new();
        let mut bytes = 0;
        let mut last = None;
        for Entry { position, value } in slice.entries {
            bytes += serde_json::to_vec(&value).map_err(Problem::internal)?.len();
            if bytes > MAX_PAGE_BYTES && last.is_some() {
                return self.whole(items, last);
            }
            items.extend(value);
            last = Some(position);
        }
        self.whole(items, slice.resume_after)
    }
}
