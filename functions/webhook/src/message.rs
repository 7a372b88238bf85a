//! The messages on the webhook queue.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use teahouse_domain::events::{ALERT, Announcement, Dispatch, SCHEMA_VERSION};
use teahouse_runtime::batch::Job;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Message {
    Event { detail: Announcement },
    Alert(Alert),
    Dispatch(Dispatch),
}

/// A message of the urgent topic, as SNS wraps it.
#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Alert {
    message_id: String,
    subject: Option<String>,
    message: String,
    timestamp: Timestamp,
}

impl Alert {
    pub fn announcement(&self) -> Announcement {
        let fields: Value = serde_json::from_str(&self.message).unwrap_or_default();
        // An alarm's message is mostly its metrics' definitions.
        let alarm = Vec::from_iter(
            ["AlarmDescription", "NewStateReason"].iter().filter_map(|it| fields.get(it)?.as_str()),
        );
        let message = if alarm.is_empty() { self.message.clone() } else { alarm.join(" ") };
        Announcement {
            kind: ALERT.to_owned(),
            timestamp: self.timestamp,
            id: format!("alert:{}", self.message_id),
            version: 1,
            schema_version: SCHEMA_VERSION,
            data: json!({ "subject": self.subject, "message": message }),
        }
    }
}

impl Job for Message {
    fn name(&self) -> &'static str {
        match self {
            Self::Event { .. } => "announce",
            Self::Alert(_) => "alert",
            Self::Dispatch(_) => "dispatch",
        }
    }
}
