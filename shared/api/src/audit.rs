//! Entries for the audit log, which are stored with the change that they record.

use std::fmt::Display;

use teahouse_domain::moderation::{AuditAction, AuditEntry};
use teahouse_store::moderation::RelatedWrite;

use crate::Caller;

impl Caller {
    pub fn audit_entry(
        &self,
        action: AuditAction,
        subject: impl Display,
        detail: Option<String>,
    ) -> AuditEntry {
        AuditEntry {
            at: self.stamp.changed_at,
            by: Some(self.user.clone()),
            action,
            subject: subject.to_string(),
            detail,
        }
    }

    pub fn audited(
        &self,
        action: AuditAction,
        subject: impl Display,
        detail: Option<String>,
    ) -> Vec<RelatedWrite> {
        vec![RelatedWrite::Audit(self.audit_entry(action, subject, detail))]
    }
}
