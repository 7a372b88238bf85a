//! EventBridge: matches events against the template's rules and puts them in their queues.

use anyhow::Result;
use jiff::Timestamp;
use rustack_events_core::pattern::{EventPattern, matches, parse_event_pattern};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ACCOUNT, REGION, queues::Queues, wiring::Rule};

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Entry {
    pub event_bus_name: String,
    source: String,
    detail_type: String,
    detail: String,
}

/// Each pattern, with the queues that it sends to.
pub struct Bus(Vec<(EventPattern, Vec<String>)>);

impl Bus {
    pub fn new(rules: &[Rule]) -> Result<Self> {
        let parse = |rule: &Rule| {
            let queues = rule.targets.iter().map(|target| target.queue.clone()).collect();
            Ok((parse_event_pattern(&rule.event_pattern.to_string())?, queues))
        };
        rules.iter().map(parse).collect::<Result<_>>().map(Self)
    }

    /// Returns the event's ID once it is in every queue, so that a drain cannot miss it.
    pub async fn put(&self, entry: Entry, queues: &Queues) -> Result<String> {
        let id = uuid::Uuid::new_v4().to_string();
        let event = json!({
            "version": "0",
            "id": id,
            "detail-type": entry.detail_type,
            "source": entry.source,
            "account": ACCOUNT,
            "time": format!("{:.0}", Timestamp::now()),
            "region": REGION,
            "resources": [],
            "detail": serde_json::from_str::<Value>(&entry.detail)?,
        });
        for (pattern, targets) in &self.0 {
            if matches(pattern, &event) {
                for queue in targets {
                    queues.send(queue, event.to_string()).await?;
                }
            }
        }
        Ok(id)
    }
}
