//! What an importer sends to `POST /v1/import`, and what it gets back.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{
    content::Status,
    ids::{ExternalId, SectionId, UserId},
};

pub const MAX_BATCH_RECORDS: usize = 100;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportBatch {
    /// A record may refer to earlier records, of this batch or another.
    pub records: Vec<ImportRecord>,
    /// Credit points for these records, on their original days.
    #[serde(default)]
    pub with_points: bool,
    /// Screen what was published at the source, instead of trusting it.
    #[serde(default)]
    pub screen: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ImportRecord {
    User(ImportedUser),
    Post(ImportedPost),
    Comment(ImportedComment),
    Like(ImportedLike),
    Follow(ImportedFollow),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedUser {
    pub id: UserId,
    pub name: Option<String>,
    pub avatar_url: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedPost {
    pub external_id: ExternalId,
    pub author: UserId,
    pub section: Option<SectionId>,
    pub title: Option<String>,
    pub text: Option<String>,
    pub url: Option<String>,
    /// `published` if absent.
    pub status: Option<Status>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedComment {
    pub external_id: ExternalId,
    /// The post that it comments on, or the comment that it replies to.
    pub on: ExternalTarget,
    pub author: UserId,
    pub text: String,
    /// `published` if absent.
    pub status: Option<Status>,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedLike {
    pub user: UserId,
    pub on: ExternalTarget,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ImportedFollow {
    pub follower: UserId,
    pub followed: UserId,
    #[schema(value_type = String, format = DateTime)]
    pub created_at: Timestamp,
}

/// An imported post or comment, by its `external_id`.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExternalTarget {
    Post(ExternalId),
    Comment(ExternalId),
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    /// One for each record, in order.
    pub outcomes: Vec<ImportOutcome>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum ImportOutcome {
    Created,
    /// It was imported before, and has been left as it now is.
    Unchanged,
    /// Nothing was stored for this record.
    Refused {
        code: String,
        detail: String,
    },
}

/// The refusal of a record whose `external_id` names another author's or another time's item.
pub const EXTERNAL_ID_TAKEN: &str = "external_id_taken";
