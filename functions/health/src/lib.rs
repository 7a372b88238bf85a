//! The health check. It runs every five minutes, and tells the operators what has begun to fail.
//!
//! One function watches many conditions, because CloudWatch bills an alarm for each metric. An alarm
//! watches this function in turn.

mod conditions;

use anyhow::Result;
use serde_json::json;
use teahouse_runtime::{Clock, DeadLetterQueue, Host, Metrics, Task, Topic, WorkQueue};
use teahouse_store::{
    Read, Store,
    operations::{Failing, HealthState},
};

pub struct Health {
    store: Store,
    queues: Vec<WorkQueue>,
    stream_dead_letters: DeadLetterQueue,
    /// The names of the queues whose messages a reader is waiting for.
    comment_queues: String,
    webhook_queue: String,
    urgent: Topic,
    routine: Topic,
    metrics: Metrics,
    clock: Clock,
    stack: String,
}

impl Task for Health {
    fn new(host: &Host) -> Result<Self> {
        Ok(Self {
            store: host.store()?,
            queues: host.work_queues()?,
            stream_dead_letters: host.stream_dead_letters()?,
            comment_queues: host.required("COMMENT_QUEUES")?.to_owned(),
            webhook_queue: host.required("WEBHOOK_QUEUE")?.to_owned(),
            urgent: host.topic("URGENT_TOPIC")?,
            routine: host.topic("ROUTINE_TOPIC")?,
            metrics: host.metrics()?,
            clock: host.clock.clone(),
            stack: host.required("STACK_NAME")?.to_owned(),
        })
    }

    async fn run(&self) -> Result<()> {
        let now = self.clock.now();
        let state: HealthState = self.store.get(&(), Read::Strong).await?.unwrap_or_default();
        let mut recovered = state.failing.clone();
        let mut failing = std::collections::BTreeMap::new();
        for failure in self.failures(&state, now).await? {
            let known = recovered.remove(&failure.name);
            let mut known = known.unwrap_or(Failing { since: now, is_announced: false });
            if !known.is_announced && now.duration_since(known.since) >= failure.tolerated {
                tracing::error!(
                    check = failure.name,
                    detail = failure.detail,
                    "health check failed"
                );
                self.announce(&self.urgent, &failure.name, Some(&failure.detail)).await?;
                known.is_announced = true;
            }
            failing.insert(failure.name, known);
        }
        for (name, _) in recovered.iter().filter(|(_, it)| it.is_announced) {
            self.announce(&self.routine, name, None).await?;
        }
        // This comes last, so that a check that dies repeats a message rather than loses one.
        if failing != state.failing {
            self.store.save_failing(&failing).await?;
        }
        Ok(())
    }
}

impl Health {
    async fn announce(&self, topic: &Topic, check: &str, failure: Option<&str>) -> Result<()> {
        let verb = if failure.is_some() { "Failed" } else { "Recovered" };
        // SNS takes a subject of at most 100 characters.
        let subject = format!("Teahouse: {verb}: {check:.78}");
        let message =
            json!({ "stack": self.stack, "kind": "health", "check": check, "failure": failure });
        topic.publish("health", &subject, &message).await
    }
}
