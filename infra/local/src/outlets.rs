//! What leaves the stack: messages for SNS topics, and events for the host's rules.

use std::collections::{HashMap, VecDeque};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::Cloud;

const KEPT: usize = 10_000;

/// The latest values, oldest first. A restart empties it.
#[derive(Default)]
pub struct Recent(Mutex<VecDeque<Value>>);

impl Recent {
    pub fn push(&self, value: Value) {
        let mut values = self.0.lock();
        if values.len() == KEPT {
            values.pop_front();
        }
        values.push_back(value);
    }

    pub fn read(&self) -> Vec<Value> {
        self.0.lock().iter().cloned().collect()
    }
}

impl Cloud {
    pub async fn publish_notice(&self, topic: &str, form: &HashMap<String, String>) -> Result<()> {
        let message: Value = serde_json::from_str(form.get("Message").context("no message")?)?;
        self.notices
            .push(json!({ "topic": topic, "subject": form.get("Subject"), "message": message }));
        let envelope = json!({ "Type": "Notification", "MessageId": uuid::Uuid::new_v4().to_string(), "TopicArn": topic, "Subject": form.get("Subject"),
                               "Message": form.get("Message"), "Timestamp": self.clock.now() });
        for subscription in self.wiring.subscriptions.iter().filter(|it| it.topic_arn == topic) {
            self.queues.send(&subscription.queue, envelope.to_string()).await?;
        }
        Ok(())
    }
}
