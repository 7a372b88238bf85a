//! The life cycle that posts and comments share.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Published,
    Held,
    Rejected,
    Deleted,
}

/// How a fact came in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Live,
    Import,
    ImportWithPoints,
}

impl Origin {
    pub fn earns_points(self) -> bool {
        self != Self::Import
    }
}

/// A body and its revisions. Readers keep the last approved one while an edit is screened.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Content<B> {
    status: Status,
    revision: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    approved: Option<B>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proposed: Option<B>,
}

impl<B: PartialEq> Content<B> {
    pub fn new(status: Status, body: B) -> Self {
        let (approved, proposed) = match status {
            Status::Published => (Some(body), None),
            Status::Pending | Status::Held | Status::Rejected => (None, Some(body)),
            Status::Deleted => (None, None),
        };
        Self { status, revision: 1, approved, proposed }
    }

    pub fn status(&self) -> Status {
        self.status
    }

    pub fn is_published(&self) -> bool {
        self.status == Status::Published
    }

    /// What everyone may read.
    pub fn public_body(&self) -> Option<&B> {
        self.approved.as_ref().filter(|_| self.is_published())
    }

    /// What the author last wrote; `None` once deleted.
    pub fn latest_body(&self) -> Option<&B> {
        self.proposed.as_ref().or(self.approved.as_ref())
    }

    pub fn bodies(&self) -> impl Iterator<Item = &B> {
        self.approved.iter().chain(&self.proposed)
    }

    pub fn has_pending_edit(&self) -> bool {
        self.is_published() && self.proposed.is_some()
    }

    pub fn revision_to_screen(&self) -> Option<u32> {
        (self.status == Status::Pending || self.has_pending_edit()).then_some(self.revision)
    }

    /// Proposes a new revision. Deleted content, or the same body again, changes nothing.
    pub fn edit(&mut self, body: B) {
        if self.latest_body().is_none_or(|latest| *latest == body) {
            return;
        }
        self.revision += 1;
        self.proposed = Some(body);
        if !self.is_published() {
            self.status = Status::Pending;
        }
    }

    /// Publishes `revision`, unless an edit or a deletion has overtaken it.
    pub fn approve(&mut self, revision: u32) {
        if self.revision_to_screen() == Some(revision) {
            self.approved = self.proposed.take();
            self.status = Status::Published;
        }
    }

    /// Leaves a tombstone with no text.
    pub fn delete(&mut self) {
        self.status = Status::Deleted;
        self.approved = None;
        self.proposed = None;
    }
}
