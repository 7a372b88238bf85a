//! The rules of Teahouse. Nothing here performs I/O or reads a clock.

pub mod account;
pub mod article;
pub mod attachment;
pub mod backup;
pub mod card;
pub mod comment;
pub mod content;
pub mod controls;
pub mod delivery;
pub mod effect;
pub mod erasure;
pub mod event;
pub mod hot_comments;
pub mod ids;
pub mod import;
pub mod input;
pub mod levels;
pub mod like;
pub mod markdown;
pub mod moderation;
pub mod notification;
pub mod packed;
pub mod page_url;
pub mod points;
pub mod post;
pub mod ranking;
pub mod rate;
pub mod roles;
pub mod section;
pub mod semantic;
pub mod share;
pub mod tally;
pub mod text;
pub mod thread;
pub mod tie;
pub mod time;
pub mod timeline;
pub mod webhook;

/// Input that breaks a rule.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Invalid {
    /// A stable snake-case name that clients may match on.
    pub code: &'static str,
    /// Names the field and the cause.
    pub detail: String,
}

impl Invalid {
    pub fn new(code: &'static str, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into() }
    }
}
