//! What an importer sends to `POST /v1/import`, and what it gets back.

mod checks;
mod export;
mod records;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Reimport;

pub use self::records::*;

pub const MAX_BATCH_RECORDS: usize = 100;
pub const MAX_OTHER_NAMES: usize = 50;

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

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct ImportReport {
    /// One for each record, in order.
    pub outcomes: Vec<RecordReport>,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct RecordReport {
    #[serde(flatten)]
    pub outcome: ImportOutcome,
    /// How what was stored differs from the record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub altered: Vec<Alteration>,
}

impl From<ImportOutcome> for RecordReport {
    fn from(outcome: ImportOutcome) -> Self {
        Self { outcome, altered: Vec::new() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Alteration {
    /// Its time was in the future, and is now that of the import.
    FutureTime,
    /// Its URL stays with another thread.
    UrlTaken,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "snake_case")]
pub enum ImportOutcome {
    Created,
    /// It was imported before, and there is nothing to change.
    Unchanged,
    /// It was imported before, and has changed at its source since.
    Updated,
    /// It differs from the record because it has changed here, and is left as it is.
    Kept,
    /// The post's page has a thread already, which takes its comments and its names.
    Merged,
    /// Nothing was stored for this record.
    Refused {
        code: String,
        detail: String,
    },
}

/// The error code for a record whose `external_id` belongs to an item with another time.
pub const EXTERNAL_ID_TAKEN: &str = "external_id_taken";

impl From<Reimport> for ImportOutcome {
    fn from(result: Reimport) -> Self {
        match result {
            Reimport::Unchanged => Self::Unchanged,
            Reimport::Updated => Self::Updated,
            Reimport::Kept => Self::Kept,
        }
    }
}
