//! A backup: every stored row and file of a site, just as it is.
//!
//! Restoring one sets off no events, so nothing is counted, screened or announced a second time.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::TraceId;

pub const MAX_RESTORE_RECORDS: usize = 500;

/// Tells one backup from all others.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct BackupId {
    /// The same in all backups of one site, and of the stacks that it was restored into.
    pub site: TraceId,
    pub taken_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum BackupRecord {
    /// The first record of a walk.
    Backup(BackupId),
    Row {
        table: String,
        /// In DynamoDB's JSON.
        #[schema(value_type = HashMap<String, Value>)]
        item: Map<String, Value>,
    },
    File {
        key: String,
        /// In Base64.
        content: String,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RestoreState {
    /// The stack is being checked for existing content.
    Checking,
    /// The stack has content that a restore would destroy. Nothing has been changed.
    InUse,
    /// As `InUse`, and the backup is of this site or of the one that it was restored from.
    InUseBySameSite,
    Clearing,
    /// The stack is accepting the backup's records.
    Open,
    Finished,
}

/// Which site a stack holds, and from which backup it came.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StackOrigin {
    /// The site's ID, which the first backup or restore sets.
    pub site: Option<TraceId>,
    pub restore: Option<Restore>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Restore {
    pub backup: BackupId,
    pub state: RestoreState,
}

impl StackOrigin {
    pub fn restoring(backup: &BackupId, state: RestoreState) -> Self {
        Self {
            site: Some(backup.site.clone()),
            restore: Some(Restore { backup: backup.clone(), state }),
        }
    }

    pub fn is_being_restored(&self) -> bool {
        self.restore.as_ref().is_some_and(|restore| restore.state != RestoreState::Finished)
    }

    /// The state of the latest restore, if it is of this backup.
    pub fn state_of(&self, backup: &BackupId) -> Option<RestoreState> {
        self.restore.as_ref().filter(|restore| restore.backup == *backup).map(|it| it.state)
    }

    pub fn is_restoring(&self) -> bool {
        self.restore.as_ref().is_some_and(|it| it.state != RestoreState::Finished)
    }

    /// When the restored backup was taken, if `backup` may replace it. It may if it is a later
    /// backup of the same site, or if the restore never finished.
    pub fn replaceable_by(&self, backup: &BackupId) -> Option<Timestamp> {
        let restored = &self.restore.as_ref()?.backup;
        let is_later = restored.site == backup.site && restored.taken_at < backup.taken_at;
        (is_later || self.is_being_restored()).then_some(restored.taken_at)
    }
}
