//! The objects that the API returns. Lists hold only IDs, so visibility is decided here.

mod comments;
mod posts;
mod sections;
mod users;

use std::collections::HashSet;

use serde::{Serialize, Serializer};
use teahouse_domain::{
    content::{Content, Status},
    ids::{Target, UserId},
    markdown,
    relation::Like,
};
use teahouse_store::{Read, Store};

pub use self::{
    comments::{CommentView, comment_not_found},
    posts::{PostView, post_not_found},
    sections::{SectionView, section_not_found},
    users::{AuthorView, UserView, user_not_found},
};
use crate::{Problem, Result, Services, Viewer};

/// Loads objects as one viewer may see them.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    store: &'a Store,
    viewer: &'a Viewer,
}

impl Services {
    pub fn views<'a>(&'a self, viewer: &'a Viewer) -> Views<'a> {
        Views { store: &self.store, viewer }
    }
}

impl Views<'_> {
    /// Read strongly, so that viewers see their own likes at once.
    async fn liked(self, targets: Vec<Target>) -> Result<HashSet<Target>> {
        let Some(user) = self.viewer.user() else { return Ok(HashSet::new()) };
        let ids: Vec<_> = targets.into_iter().map(|target| (user.clone(), target)).collect();
        let likes = self.store.get_many::<Like>(&ids, Read::Strong).await?;
        Ok(likes.into_values().filter(|like| like.active).map(|like| like.head.target).collect())
    }

    /// Authors read their latest revision; everyone else reads the approved one.
    fn body_of<'c, B: PartialEq>(self, author: &UserId, content: &'c Content<B>) -> Option<&'c B> {
        if self.viewer.is(author) { content.latest_body() } else { content.public_body() }
    }
}

/// Markdown that is rendered as it is serialised, so that items cut from a page never are.
#[derive(Debug, Clone)]
struct Html(String);

impl Serialize for Html {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&markdown::render(&self.0))
    }
}

/// Only what is published can be liked or answered. To all but its author the rest is `missing`.
pub fn check_open(
    status: Status,
    author: &UserId,
    user: &UserId,
    missing: fn() -> Problem,
) -> Result<()> {
    match status {
        Status::Published => Ok(()),
        Status::Pending | Status::Held | Status::Rejected if author == user => {
            Err(Problem::conflict("not_published", "status: this is not published yet"))
        }
        _ => Err(missing()),
    }
}

/// The refusal for a user who tries to change what someone else wrote.
pub fn not_the_author(status: Status, missing: fn() -> Problem) -> Problem {
    match status {
        Status::Published => Problem::forbidden("not_author", "only the author may change this"),
        _ => missing(),
    }
}
