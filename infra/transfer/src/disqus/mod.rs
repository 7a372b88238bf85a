//! A Disqus export: a thread is a post, and what Disqus calls a post is a comment.

mod threads;

use std::path::Path;

use anyhow::{Context, Result};
use jiff::Timestamp;
use teahouse_domain::{
    ExternalId, Status, UserId,
    operations::{ExternalTarget, ImportedComment, ImportedPost},
};

use self::threads::{Destination, Threads};
use super::{
    article::Article,
    site::{Person, Site},
    spool::Spool,
    xml::{Element, Elements, Time},
};

pub fn read(path: &Path, site: &Site, spool: &mut Spool) -> Result<()> {
    let threads = Threads::new()?;
    for element in Elements::open(path, "disqus", &[(1, "thread"), (1, "post")])? {
        let element = element?;
        if element.name == "thread" {
            let reading =
                thread(&element, site, spool).and_then(|post| threads.add(&element.place, &post));
            spool.summary.refuse_failed("posts", reading);
        } else if let Ok(Some(thread)) = linked(&element, "thread", "thread", site) {
            threads.count_comment(&thread, element.known_time("createdAt"))?;
        }
    }
    threads.merge_into(spool)?;
    for element in Elements::open(path, "disqus", &[(1, "post")])? {
        let reading = comment(&element?, site, &threads, spool);
        spool.summary.refuse_failed("comments", reading);
    }
    Ok(())
}

/// The ID comes from `dsq:id`. The child `<id>` is the site's own name for a thread.
fn name_of(element: &Element, kind: &str, site: &Site) -> Result<ExternalId> {
    let id = element
        .attribute("id")
        .with_context(|| format!("{}: the {} has no dsq:id", element.place, element.name))?;
    site.item(kind, id).context(element.place.clone())
}

fn flag(element: &Element, name: &str) -> Option<bool> {
    element.text_of(name).map(|text| text == "1" || text.eq_ignore_ascii_case("true"))
}

fn author(element: &Element, item: &ExternalId, site: &Site, spool: &mut Spool) -> Result<UserId> {
    let person = element.child("author").map(|it| Person {
        login: it.text_of("username").filter(|_| flag(it, "isAnonymous") != Some(true)),
        name: it.text_of("name").or(it.text_of("username")),
        email: it.text_of("email"),
    });
    site.author(&person.unwrap_or_default(), item, spool)
}

/// The name of the thread or the parent that a comment refers to.
fn linked(comment: &Element, child: &str, kind: &str, site: &Site) -> Result<Option<ExternalId>> {
    let link = comment.child(child).filter(|it| it.attribute("id").is_some());
    link.map(|it| name_of(it, kind, site)).transpose()
}

/// Reads a thread. An unknown time is set to the start of 1970 until the comments are read.
fn thread(thread: &Element, site: &Site, spool: &mut Spool) -> Result<ImportedPost> {
    let name = name_of(thread, "thread", site)?;
    let created_at = thread.known_time("createdAt").unwrap_or(Timestamp::UNIX_EPOCH);
    let is_deleted = flag(thread, "isDeleted") == Some(true);
    let post = ImportedPost {
        status: is_deleted.then_some(Status::Deleted),
        locked: flag(thread, "isClosed") == Some(true),
        other_ids: Vec::from_iter(thread.text_of("id").and_then(|id| id.parse().ok())),
        ..ImportedPost::new(Some(name.clone()), author(thread, &name, site, spool)?, created_at)
    };
    let article = Article {
        title: thread.text_of("title"),
        html: thread.text_of("message"),
        url: thread.text_of("link"),
    };
    spool.article(&thread.place, &article, post)
}

fn comment(comment: &Element, site: &Site, threads: &Threads, spool: &mut Spool) -> Result<()> {
    let name = name_of(comment, "comment", site)?;
    let Time(created_at) = comment.required("createdAt")?;
    let destination =
        linked(comment, "thread", "thread", site)?.map(|it| threads.destination_of(&it));
    let Some(Destination { thread, is_from_deleted }) = destination.transpose()?.flatten() else {
        spool.summary.skip("comments whose thread is not in the file");
        return Ok(());
    };
    let status = match ["isDeleted", "isSpam", "isApproved"].map(|name| flag(comment, name)) {
        [Some(true), ..] => Status::Deleted,
        [_, Some(true), _] => Status::Rejected,
        [.., Some(false)] => Status::Held,
        _ if is_from_deleted => {
            spool.summary.alter(
                "comments of a deleted duplicate thread, which are held for review",
                &comment.place,
            );
            Status::Held
        }
        _ => Status::Published,
    };
    let on = linked(comment, "parent", "comment", site)?
        .map_or(ExternalTarget::Post(thread.clone()), ExternalTarget::Comment);
    let (author, html) = match status {
        Status::Deleted => (UserId::nobody(), ""),
        _ => (author(comment, &name, site, spool)?, comment.text_of("message").unwrap_or_default()),
    };
    let record = ImportedComment::new(name, on, author, html.to_owned(), created_at);
    spool.add_html_comment(
        &comment.place,
        ImportedComment { post: Some(thread), status: Some(status), ..record },
    )
}
