//! Messages for operators, on the stack's two SNS topics.

use anyhow::Result;
use serde_json::json;
use teahouse_domain::points::Run;
use teahouse_runtime::{Host, Topic};

pub struct Topics {
    routine: Topic,
    urgent: Topic,
    stack: String,
}

impl Topics {
    pub fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            routine: host.topic("ROUTINE_TOPIC")?,
            urgent: host.topic("URGENT_TOPIC")?,
            stack: host.required("STACK_NAME")?.to_owned(),
        })
    }

    pub async fn run_finished(
        &self,
        Run { id, attempt, started_at, finished_at, outcome, .. }: &Run,
    ) -> Result<()> {
        let subject = format!("Teahouse: {} of {} finished", id.kind.name(), id.day);
        let result = json!({ "stack": self.stack, "kind": id.kind, "day": id.day, "attempt": attempt,
            "started_at": started_at, "finished_at": finished_at, "outcome": outcome });
        self.routine.publish(id.kind.name(), &subject, &result).await
    }

    pub async fn self_checked(&self, failures: &[String]) -> Result<()> {
        let kind = "self_check";
        let result = json!({ "stack": self.stack, "kind": kind, "failures": failures });
        if failures.is_empty() {
            return self.routine.publish(kind, "Teahouse: self-check passed", &result).await;
        }
        for topic in [&self.urgent, &self.routine] {
            topic.publish(kind, "Teahouse: self-check failed", &result).await?;
        }
        Ok(())
    }
}
