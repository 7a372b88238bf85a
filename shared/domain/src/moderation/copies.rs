//! Text that is kept for moderators after its item has lost it: what was reported, and what staff deleted.
//!
//! Each copy is a row of its own, because an item has room for only two revisions.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Item, ItemId, Writing};
use crate::{
    content::Status,
    ids::UserId,
    post::PostBody,
    time::{days, shifted},
};

pub const RESTORABLE_DAYS: i64 = 30;

/// What was published when somebody reported it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReportedText {
    pub item: ItemId,
    pub round: u32,
    pub texts: Vec<String>,
}

impl ReportedText {
    /// `None` unless the item is published.
    pub fn of(item: &Item) -> Option<Self> {
        let texts = item.public_writing()?.into_texts();
        Some(Self { item: item.id(), round: item.standing().report_round, texts })
    }

    pub fn differs_from_latest(&self, item: &Item) -> bool {
        item.writing().is_none_or(|latest| latest.into_texts() != self.texts)
    }
}

impl Writing {
    fn into_texts(self) -> Vec<String> {
        [self.prose, self.labels].concat()
    }
}

/// A post or a comment as it was before a deletion that can be undone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeletedItem {
    pub item: Item,
    pub until: Timestamp,
}

impl DeletedItem {
    /// Whether this is what the deletion that left `tombstone` took, and can still be put back.
    pub fn restores(&self, tombstone: &Item, now: Timestamp) -> bool {
        tombstone.standing().restorable_until == Some(self.until) && now < self.until
    }
}

impl Item {
    /// The user with whose erasure its copies go. An article's stay.
    pub fn owner(&self) -> UserId {
        if self.is_article() { UserId::nobody() } else { self.author().clone() }
    }

    /// Returns the copy to keep. An owner's deletion is final, even one that follows a moderator's.
    pub fn delete_as(&mut self, user: &UserId, now: Timestamp) -> Option<DeletedItem> {
        let is_final = self.owner() == *user;
        if !is_final && self.standing().status == Status::Deleted {
            return None;
        }
        let until = (!is_final).then(|| shifted(now, days(RESTORABLE_DAYS)));
        let copy = until.map(|until| DeletedItem { item: self.clone(), until });
        match self {
            Self::Post(post) => {
                post.delete();
                until.into_iter().for_each(|until| post.content.allow_restoring_until(until));
            }
            Self::Comment(comment) => {
                comment.content.delete();
                until.into_iter().for_each(|until| comment.content.allow_restoring_until(until));
            }
            Self::Name(_) => return None,
        }
        copy
    }

    /// Undoes a deletion if it can. An article whose text has expired comes back without it, so
    /// that its address never stays bound to a closed thread.
    pub fn restore(&mut self, copy: Option<&DeletedItem>, now: Timestamp) {
        if self.standing().status != Status::Deleted {
            return;
        }
        let before = copy.filter(|copy| copy.restores(self, now)).map(|copy| copy.item.clone());
        match (self, before) {
            (Self::Post(post), Some(Self::Post(before))) => {
                post.content.restore(before.content, now);
                post.media_verdict = before.media_verdict;
            }
            (Self::Comment(comment), Some(Self::Comment(before))) => {
                comment.content.restore(before.content, now);
            }
            (Self::Post(post), _) if post.is_article() => post.reopen_article(PostBody::default()),
            _ => {}
        }
    }
}
