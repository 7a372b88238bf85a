//! The objects that the API returns. Lists hold only IDs, so visibility is decided here.

mod activities;
mod comments;
mod posts;
mod sections;
mod sources;
mod threads;
mod users;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use teahouse_domain::{
    AttachmentSettings, Content, Reason, Stage, Status, Target, UserId,
    likes::Like,
    markdown,
    people::{ListKind, Tie},
};
use teahouse_store::{Read, Store, people::MutesAndBlocks};
use utoipa::ToSchema;

use crate::{Problem, Result, Services, Viewer};

pub use self::{
    activities::ActivityView,
    comments::{CommentView, comment_not_found},
    posts::{PostContext, PostView, post_not_found},
    sections::{SectionView, existing_section, section_not_found},
    sources::{CacheAccess, CommentCache, PostCache},
    users::{AuthorView, UserView, user_not_found},
};

/// Loads objects as one viewer may see them.
#[derive(Clone, Copy)]
pub struct Views<'a> {
    api: &'a Services,
    store: &'a Store,
    viewer: &'a Viewer,
    now: Timestamp,
}

impl Services {
    pub fn views<'a>(&'a self, viewer: &'a Viewer) -> Views<'a> {
        Views { api: self, store: &self.store, viewer, now: self.clock.now() }
    }
}

/// The viewer's ties to some users, as of now.
pub struct Ties<'a> {
    viewer: &'a Viewer,
    by_user: HashMap<UserId, Tie>,
}

impl Ties<'_> {
    pub fn to(&self, user: &UserId) -> Option<&Tie> {
        self.by_user.get(user)
    }

    pub fn show(&self, author: &UserId, list_kind: ListKind) -> bool {
        self.viewer.is(author) || list_kind.shows(self.to(author))
    }

    /// Fails if there is a block between the viewer and any of these users.
    pub fn check_unblocked(&self) -> Result<()> {
        if self.by_user.values().any(Tie::is_barred) { Err(blocked()) } else { Ok(()) }
    }
}

pub fn blocked() -> Problem {
    Problem::forbidden("blocked", "user: there is a block between you and this user")
}

impl<'a> Views<'a> {
    /// Reads ties strongly, so that an unfollow, a mute or a block applies from the next read.
    pub async fn ties(self, users: &[UserId]) -> Result<Ties<'a>> {
        let pairs = self.viewer.user().into_iter().flat_map(|viewer| {
            let others = users.iter().filter(move |user| *user != viewer);
            others.map(|user| (viewer.clone(), user.clone()))
        });
        let ties = self.store.get_many::<Tie>(&pairs.collect::<Vec<_>>(), Read::Strong).await?;
        let by_user = ties.into_values().map(|tie| (tie.other.clone(), tie)).collect();
        Ok(Ties { viewer: self.viewer, by_user })
    }

    pub async fn mutes_and_blocks(self) -> Result<MutesAndBlocks> {
        let Some(user) = self.viewer.user() else { return Ok(MutesAndBlocks::nobody()) };
        Ok(self.store.mutes_and_blocks(user).await?)
    }

    /// The viewer's likes. One item is read strongly, and a page eventually, at half the price.
    pub async fn liked(self, targets: Vec<Target>) -> Result<HashSet<Target>> {
        let Some(user) = self.viewer.user() else { return Ok(HashSet::new()) };
        let ids: Vec<_> = targets.into_iter().map(|target| (user.clone(), target)).collect();
        let read = if ids.len() == 1 { Read::Strong } else { Read::Eventual };
        let likes = self.store.get_many::<Like>(&ids, read).await?;
        Ok(likes.into_values().filter(|like| like.active).map(|like| like.head.target).collect())
    }

    /// Authors read their latest revision; everyone else reads the approved one.
    fn body_of<'c, B: PartialEq>(self, author: &UserId, content: &'c Content<B>) -> Option<&'c B> {
        if self.viewer.is(author) { content.latest_body() } else { content.public_body() }
    }
}

/// Why the latest revision is not published. Only its author is told.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Moderation)]
struct ModerationView {
    /// `held`, `rejected` or `appealed`.
    stage: Stage,
    reasons: Vec<Reason>,
    can_appeal: bool,
}

impl Views<'_> {
    fn moderation_of<B: PartialEq>(
        self,
        author: &UserId,
        content: &Content<B>,
    ) -> Option<ModerationView> {
        let state = content.review_state();
        let stage = state.stage.filter(|stage| {
            !matches!(stage, Stage::Flagged | Stage::Approved) && self.viewer.is(author)
        })?;
        let reasons = state.review.map(|review| review.reasons()).unwrap_or_default();
        Some(ModerationView { stage, reasons, can_appeal: state.may_be_appealed() })
    }
}

/// Markdown that is rendered when it is serialised, so items cut from a page are never rendered.
#[derive(Debug, Clone)]
struct Html {
    text: String,
    image_hosts: Arc<AttachmentSettings>,
}

impl Serialize for Html {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&markdown::render(&self.text, &self.image_hosts))
    }
}

/// Only published items can be liked or answered. Others are `missing`, except to their author.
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
