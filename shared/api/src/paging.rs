//! Fills a page from a list of IDs, some of which the reader may not see.

use std::{collections::HashMap, hash::Hash, marker::PhantomData};

use axum::{extract::FromRequestParts, http::request::Parts};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::{RawValue, to_raw_value};
use teahouse_store::{Entry, Listing, Position, Slice};
use utoipa::{IntoParams, ToSchema};

use crate::{
    Problem, Result, Services,
    extract::{Query, check_count},
};

pub const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 100;
/// Lambda answers with at most 6 MB, and escapes the body once more on the way.
const MAX_PAGE_BYTES: usize = 2_000_000;
/// This limits what a run of hidden items can cost. The page then ends short, with a cursor.
const MAX_READS: usize = 4;

#[derive(Debug, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub struct PageQuery {
    /// The most items to return.
    #[param(minimum = 1, maximum = 100, default = 20, nullable = false)]
    limit: Option<usize>,
    /// The `next_cursor` of the previous page.
    #[param(nullable = false)]
    cursor: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for PageQuery {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Query::from_request_parts(parts, state).await?.0)
    }
}

impl PageQuery {
    pub fn limit(&self) -> usize {
        self.limit.unwrap_or(DEFAULT_LIMIT)
    }

    pub fn is_first_page(&self) -> bool {
        self.cursor().is_none()
    }

    fn cursor(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Page<T: ToSchema> {
    #[schema(value_type = Vec<T>)]
    items: Vec<Box<RawValue>>,
    /// Only null means the end: a page can be short, or empty, and still have a successor.
    #[schema(required)]
    next_cursor: Option<String>,
    #[serde(skip)]
    item_type: PhantomData<T>,
}

impl<T: ToSchema> Page<T> {
    /// The items, as they are sent.
    pub fn items(&self) -> impl Iterator<Item = &str> {
        self.items.iter().map(|item| item.get())
    }

    pub fn is_last(&self) -> bool {
        self.next_cursor.is_none()
    }
}

/// Builds a page. `P` is a position in its list.
pub struct Pager<'a, T, P = Position> {
    api: &'a Services,
    list: String,
    limit: usize,
    after: Option<P>,
    items: Vec<Box<RawValue>>,
    bytes: usize,
    max_bytes: usize,
    reads: usize,
    closed: bool,
    item_type: PhantomData<T>,
}

impl<'a, T: Serialize + ToSchema, P: Serialize + DeserializeOwned> Pager<'a, T, P> {
    /// `list` names the list and its order. Only cursors that were made for it are accepted.
    pub fn new(api: &'a Services, list: String, query: &PageQuery) -> Result<Self> {
        check_count("limit", query.limit(), MAX_LIMIT)?;
        let after =
            query.cursor().map(|cursor| api.cursors.open("cursor", &list, cursor)).transpose()?;
        Ok(Self { after, ..Self::first(api, list, query.limit(), MAX_PAGE_BYTES) })
    }

    /// Starts a first page. Its first item is included whatever its size.
    pub fn first(api: &'a Services, list: String, limit: usize, max_bytes: usize) -> Self {
        Self {
            api,
            list,
            limit,
            after: None,
            items: Vec::new(),
            bytes: 0,
            max_bytes,
            reads: 0,
            closed: false,
            item_type: PhantomData,
        }
    }

    /// The position after which the next slice begins, or `None` at the start of the list.
    pub fn after(&self) -> Option<&P> {
        self.after.as_ref()
    }

    /// How many entries to read next, or `None` when the page is done.
    pub fn wanted(&self) -> Option<usize> {
        let open = !self.closed && self.items.len() < self.limit && self.reads < MAX_READS;
        // After finding hidden items, it reads extra entries in case there are more.
        let margin = self.reads * DEFAULT_LIMIT;
        open.then(|| (self.limit - self.items.len() + margin).min(MAX_LIMIT))
    }

    /// Adds the entries of `slice` for which `view` has something to show.
    pub fn take<V>(
        &mut self,
        slice: Slice<V, P>,
        mut view: impl FnMut(V) -> Option<T>,
    ) -> Result<()> {
        self.reads += 1;
        for Entry { position, value } in slice.entries {
            if let Some(item) = view(value) {
                let item = to_raw_value(&item).map_err(Problem::internal)?;
                self.bytes += item.get().len();
                let too_heavy = self.bytes > self.max_bytes && !self.items.is_empty();
                if too_heavy || self.items.len() == self.limit {
                    self.closed = true;
                    return Ok(());
                }
                self.items.push(item);
            }
            self.after = Some(position);
        }
        self.closed = slice.resume_after.is_none();
        self.after = slice.resume_after;
        Ok(())
    }

    pub fn finish(self) -> Result<Page<T>> {
        let cursor = self.after.map(|after| self.api.cursors.seal(&self.list, &after));
        Ok(Page { items: self.items, next_cursor: cursor.transpose()?, item_type: PhantomData })
    }
}

impl Services {
    /// A page of a listing whose rows hold all that is shown.
    pub async fn page_of_rows<Row, T: Serialize + ToSchema>(
        &self,
        listing: &Listing<Row>,
        query: &PageQuery,
        view: impl Fn(Row) -> T,
    ) -> Result<Page<T>> {
        let mut pager = Pager::new(self, listing.name(), query)?;
        while let Some(wanted) = pager.wanted() {
            let slice = self.store.list(listing, pager.after(), wanted).await?;
            pager.take(slice, |row| Some(view(row)))?;
        }
        pager.finish()
    }

    /// A page of a list that is sorted by time. `views` also gets the entries' positions.
    pub async fn page_of_slices<Id, T, F>(
        &self,
        listing: &Listing<Id>,
        query: &PageQuery,
        views: impl Fn(Slice<Id>) -> F,
    ) -> Result<Page<T>>
    where
        Id: Clone + Eq + Hash,
        T: Serialize + ToSchema,
        F: Future<Output = Result<HashMap<Id, T>>>,
    {
        let mut pager = Pager::new(self, listing.name(), query)?;
        while let Some(wanted) = pager.wanted() {
            let slice = self.store.list(listing, pager.after(), wanted).await?;
            let mut views = views(slice.clone()).await?;
            pager.take(slice, |id| views.remove(&id))?;
        }
        pager.finish()
    }

    /// A page of `listing`, of which `views` loads the items that the reader may see.
    pub async fn page<Id, T, F>(
        &self,
        listing: &Listing<Id>,
        query: &PageQuery,
        views: impl Fn(Vec<Id>) -> F,
    ) -> Result<Page<T>>
    where
        Id: Clone + Eq + Hash,
        T: Serialize + ToSchema,
        F: Future<Output = Result<HashMap<Id, T>>>,
    {
        self.page_of_slices(listing, query, |slice| views(slice.values())).await
    }
}
