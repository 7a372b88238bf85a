//! What every page needs to know about the whole site. One small query reads it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Deserialize;
use teahouse_domain::{TraceId, UserId};

use crate::{
    Edit, Item, Listing, Order, Position, Read, Result, Store, StoreError, decode,
    keys::{self, Key},
    string, string_at,
};

pub(crate) const SITE_ROW: &str = "site_state";
const CHANGED_AUTHOR: &str = "changed_author";
/// Authors sort after the site's own row.
const AUTHOR_PREFIX: &str = "user#";
const SINCE: &str = "since";
const JOB: &str = "job";
/// This many usually fit in one read. With more, every author's account is read.
const MAX_CHANGED_AUTHORS: usize = 30;

pub(crate) fn site_row() -> Key {
    keys::site_state().key("site")
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct SiteState {
    /// When the rows were brought to format 2. Until then, lists cannot rely on the new rows.
    pub upgraded_at: Option<Timestamp>,
    /// The longest time by which a like from format 1 is dated before its item.
    pub like_lead_seconds: i64,
    /// When a post last changed in a way that leaves no trace in inboxes.
    pub posts_changed_at: Option<Timestamp>,
    pub image_hosts_changed_at: Option<Timestamp>,
    /// The authors whose cards may show an old byline, each with the time at which it was listed.
    #[serde(skip)]
    pub changed_authors: BTreeMap<UserId, Timestamp>,
    #[serde(skip)]
    pub has_more_changed_authors: bool,
}

impl SiteState {
    pub fn is_upgraded(&self) -> bool {
        self.upgraded_at.is_some()
    }

    pub fn trusts_byline_of(&self, author: &UserId) -> bool {
        !self.has_more_changed_authors && !self.changed_authors.contains_key(author)
    }
}

fn author_row(author: &UserId) -> Key {
    keys::site_state().key(format_args!("{AUTHOR_PREFIX}{author}"))
}

impl Store {
    pub async fn site_state(&self) -> Result<SiteState> {
        let row = |position: &Position, item: Item| Ok(Some((position.0.clone(), item)));
        let listing = Listing::new(keys::site_state(), Order::Ascending, row);
        let rows = self.list_first(&listing, MAX_CHANGED_AUTHORS + 2).await?;
        let mut state = SiteState::default();
        for (name, item) in rows {
            let Some(author) = name.strip_prefix(AUTHOR_PREFIX) else {
                state = decode(SITE_ROW, item)?;
                continue;
            };
            let author = author.parse().map_err(|_| StoreError::Malformed(CHANGED_AUTHOR))?;
            let since = string_at(&item, SINCE).and_then(|time| time.parse().ok());
            state.changed_authors.insert(author, since.unwrap_or_default());
        }
        state.has_more_changed_authors = state.changed_authors.len() > MAX_CHANGED_AUTHORS;
        Ok(state)
    }

    pub async fn is_upgraded(&self) -> Result<bool> {
        let row = self.get_item(&site_row(), Read::Eventual).await?.unwrap_or_default();
        Ok(decode::<SiteState>(SITE_ROW, row)?.is_upgraded())
    }

    /// Makes the next poll of every timeline read its page.
    pub async fn note_posts_changed(&self) -> Result<()> {
        self.note_site_change("posts_changed_at").await
    }

    pub async fn note_image_hosts_changed(&self) -> Result<()> {
        self.note_site_change("image_hosts_changed_at").await
    }

    async fn note_site_change(&self, name: &str) -> Result<()> {
        let edit = Edit::of(SITE_ROW).set(name, string(self.now()));
        self.apply(&site_row(), edit).await.map(drop)
    }

    /// Makes pages read the author's account instead of trusting their cards, until `job` ends.
    pub async fn list_changed_author(&self, author: &UserId, job: &TraceId) -> Result<()> {
        let edit = Edit::of(CHANGED_AUTHOR).set(JOB, string(job)).set(SINCE, string(self.now()));
        self.apply(&author_row(author), edit).await.map(drop)
    }

    /// Whether `job` is still the one to rewrite the author's cards. A later change replaces it.
    pub async fn is_authors_job(&self, author: &UserId, job: &TraceId) -> Result<bool> {
        let row = self.get_item(&author_row(author), Read::Strong).await?;
        Ok(row.is_some_and(|row| string_at(&row, JOB) == Some(job.as_str())))
    }

    pub async fn unlist_changed_author(&self, author: &UserId, job: &TraceId) -> Result<()> {
        self.delete_if_still(&author_row(author), JOB, string(job)).await
    }
}
