//! Merges the threads of one page. Disqus makes a new thread for each spelling of an address.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, params};
use teahouse_domain::{
    ExternalId, Status,
    operations::{ImportedPost, MAX_OTHER_NAMES},
    posts::PageUrl,
};

use crate::spool::Spool;

const SCHEMA: &str = "
    CREATE TABLE threads (name TEXT PRIMARY KEY, page TEXT, is_deleted INTEGER, place TEXT, json TEXT);
    CREATE TABLE comments (thread TEXT PRIMARY KEY, count INTEGER, first_second INTEGER);
    CREATE TABLE destinations (thread TEXT PRIMARY KEY, kept TEXT, is_from_deleted INTEGER);
    BEGIN";

const COUNT_COMMENT: &str = "
    INSERT INTO comments VALUES (?1, 1, ?2) ON CONFLICT DO UPDATE
    SET count = count + 1, first_second = coalesce(min(first_second, ?2), first_second, ?2)";

/// The first thread of each page is the one that is kept. The last column stands in for an
/// unknown time: the thread's first comment, or else the file's.
const BY_PAGE: &str = "
    SELECT page, place, json, coalesce(first_second, (SELECT min(first_second) FROM comments))
    FROM threads LEFT JOIN comments ON thread = name
    ORDER BY page, is_deleted, count DESC, name";

/// Threads wait in a temporary database, because a site can have millions.
pub struct Threads(Connection);

/// Where the comments of a thread go.
pub struct Destination {
    pub thread: ExternalId,
    /// Whether the thread was deleted, and the one that takes its comments was not.
    pub is_from_deleted: bool,
}

fn is_deleted(post: &ImportedPost) -> bool {
    post.status == Some(Status::Deleted)
}

fn name_of(post: &ImportedPost) -> Result<&str> {
    post.external_id.as_ref().map(ExternalId::as_str).context("the thread has no name")
}

impl Threads {
    pub fn new() -> Result<Self> {
        let database = Connection::open("")?;
        database.execute_batch(SCHEMA)?;
        Ok(Self(database))
    }

    pub fn add(&self, place: &str, post: &ImportedPost) -> Result<()> {
        let url = post.url.as_deref().map(PageUrl::parse).transpose()?;
        let page = url.filter(|url| !url.is_routed_by_fragment()).map(|url| url.name().0);
        let page = page.as_ref().map_or(name_of(post)?, |hash| hash.as_str());
        let json = serde_json::to_string(post)?;
        let mut insert =
            self.0.prepare_cached("INSERT OR IGNORE INTO threads VALUES (?, ?, ?, ?, ?)")?;
        if insert.execute(params![name_of(post)?, page, is_deleted(post), place, json])? == 0 {
            let mut first =
                self.0.prepare_cached("SELECT place, json = ? FROM threads WHERE name = ?")?;
            let (first, is_same): (String, bool) =
                first.query_row([&json, name_of(post)?], |row| row.try_into())?;
            ensure!(is_same, "{place}: has the same ID as {first}");
        }
        Ok(())
    }

    pub fn count_comment(&self, thread: &ExternalId, at: Option<Timestamp>) -> Result<()> {
        let second = at.map(Timestamp::as_second);
        Ok(self
            .0
            .prepare_cached(COUNT_COMMENT)?
            .execute(params![thread.as_str(), second])
            .map(drop)?)
    }

    /// Spools one post for each page.
    pub fn merge_into(&self, spool: &mut Spool) -> Result<()> {
        let mut select = self.0.prepare(BY_PAGE)?;
        let rows =
            select.query_map([], |row| <(String, String, String, Option<i64>)>::try_from(row))?;
        let mut rows = rows.peekable();
        while let Some((page, place, json, first_second)) = rows.next().transpose()? {
            let mut kept: ImportedPost = serde_json::from_str(&json)?;
            self.send_comments(&kept, &kept)?;
            while let Some(row) = rows.next_if(|row| row.as_ref().is_ok_and(|row| row.0 == page)) {
                let (_, place, json, _) = row?;
                let duplicate = serde_json::from_str(&json)?;
                self.send_comments(&duplicate, &kept)?;
                take_names(&mut kept, duplicate)?;
                spool.summary.remark(
                    "merged",
                    "threads into another thread of the same page",
                    &place,
                );
            }
            if kept.created_at == Timestamp::UNIX_EPOCH {
                kept.created_at =
                    first_second.map_or(Ok(Timestamp::now()), Timestamp::from_second)?;
                spool
                    .summary
                    .alter("posts with no date, which get that of the earliest comment", &place);
            }
            if is_deleted(&kept) {
                // The site may use these names again, for a thread that is open.
                kept.other_ids.clear();
            }
            spool.add(&place, kept.into())?;
        }
        Ok(())
    }

    fn send_comments(&self, from: &ImportedPost, to: &ImportedPost) -> Result<()> {
        let mut insert = self.0.prepare_cached("INSERT INTO destinations VALUES (?, ?, ?)")?;
        insert.execute(params![
            name_of(from)?,
            name_of(to)?,
            is_deleted(from) && !is_deleted(to)
        ])?;
        Ok(())
    }

    pub fn destination_of(&self, thread: &ExternalId) -> Result<Option<Destination>> {
        let mut select = self
            .0
            .prepare_cached("SELECT kept, is_from_deleted FROM destinations WHERE thread = ?")?;
        let found = select
            .query_row([thread.as_str()], |row| <(String, bool)>::try_from(row))
            .optional()?;
        found
            .map(|(kept, is_from_deleted)| {
                Ok(Destination { thread: kept.parse()?, is_from_deleted })
            })
            .transpose()
    }
}

/// Past the limit, the site's own identifiers are kept in preference to Disqus's numbers.
fn take_names(kept: &mut ImportedPost, duplicate: ImportedPost) -> Result<()> {
    let literal_name = |url: &Option<String>| {
        url.as_deref().map(|it| PageUrl::parse(it).map(|url| url.literal_name())).transpose()
    };
    if literal_name(&duplicate.url)? != literal_name(&kept.url)? {
        kept.other_urls.extend(duplicate.url);
        kept.other_urls.truncate(MAX_OTHER_NAMES);
    }
    kept.other_ids.splice(..0, duplicate.other_ids);
    kept.other_ids.extend(duplicate.external_id);
    kept.other_ids.truncate(MAX_OTHER_NAMES);
    kept.title = kept.title.take().or(duplicate.title);
    Ok(())
}
