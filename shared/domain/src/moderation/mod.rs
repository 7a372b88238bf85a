//! Moderation: what is screened, why it was held, and what people decided.

mod audit;
mod copies;
mod item;
mod jobs;
mod media;
mod review;
mod settings;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use self::{
    audit::{AuditAction, AuditEntry, AuthorNotice},
    copies::{DeletedItem, RESTORABLE_DAYS, ReportedText},
    item::{Item, ItemId, Writing},
    jobs::{Rescan, Sample},
    media::MediaVerdict,
    review::{Act, Cause, Decision, Effect, Reason, Review, Stage, Standing},
    settings::{
        ListAction, MAX_CATEGORIES, MAX_LIST_WORDS, ModelSettings, ModerationSettings, Policy,
        Rules, SectionPolicy, SitePolicy, Thresholds, WordList,
    },
};
use crate::ids::UserId;
pub use crate::ids::{Category, ListName, ModelId};

/// From the mildest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    Hold,
    Block,
}

/// A user's report of a post, a comment or a name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Complaint {
    pub item: ItemId,
    /// Reports that a moderator has dismissed belong to an earlier round.
    pub round: u32,
    pub user: UserId,
    pub category: Category,
    pub note: Option<String>,
    /// Whether its author was an established member, whose reports count towards hiding an item.
    #[serde(default)]
    pub is_established: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Ban {
    /// Null for good.
    #[schema(required, value_type = Option<String>, format = DateTime)]
    pub until: Option<Timestamp>,
    pub reason: String,
    /// Whether others see none of the user's posts, comments or name while it lasts.
    pub hide_content: bool,
    pub banned_by: UserId,
}
