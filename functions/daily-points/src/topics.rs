//! Messages for operators, on the stack's two SNS topics.

use anyhow::Result;
use aws_sdk_sns::{Client, types::MessageAttributeValue};
use futures::FutureExt;
use serde_json::{Value, json};
use teahouse_domain::points::Run;
use teahouse_runtime::Host;

pub struct Topics {
    client: Client,
    routine: String,
    urgent: String,
    stack: String,
}

impl Topics {
    pub fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            client: Client::new(&host.sdk),
            routine: host.required("ROUTINE_TOPIC")?.to_owned(),
            urgent: host.required("URGENT_TOPIC")?.to_owned(),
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
        self.publish(&self.routine, id.kind.name(), &subject, &result).await
    }

    pub async fn self_checked(&self, failures: &[String]) -> Result<()> {
        let kind = "self_check";
        let result = json!({ "stack": self.stack, "kind": kind, "failures": failures });
        if failures.is_empty() {
            return self.publish(&self.routine, kind, "Teahouse: self-check passed", &result).await;
        }
        for topic in [&self.urgent, &self.routine] {
            self.publish(topic, kind, "Teahouse: self-check failed", &result).await?;
        }
        Ok(())
    }

    /// Publishes a message. Subscriptions can filter on `kind`.
    async fn publish(&self, topic: &str, kind: &str, subject: &str, result: &Value) -> Result<()> {
        let kind =
            MessageAttributeValue::builder().data_type("String").string_value(kind).build()?;
        let call =
            self.client.publish().topic_arn(topic).subject(subject).message(format!("{result:#}"));
        call.message_attributes("kind", kind).send().boxed().await?;
        Ok(())
    }
}
