//! Lambda's SQS poller: batches messages, honours partial failures, retries and dead-letters.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::{Context, Result};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{sync::Semaphore, task::JoinSet};

use super::{
    ACCOUNT, Cloud, REGION,
    activity::WorkGuard,
    data::StoredMessage,
    queues::{Arrivals, Delivery},
    wiring::QueueTrigger,
};

/// One SQLite file serves every function, so more workers would only wait for it.
const MAX_CONCURRENCY: usize = 4;
/// This replaces the visibility timeout, which is minutes.
const RETRY_DELAY_PER_FAILURE: Duration = Duration::from_millis(500);

pub struct QueuePoller {
    cloud: Arc<Cloud>,
    function: String,
    trigger: QueueTrigger,
    max_failures: u32,
    /// The failures of each message. SQS's receive count would include injected repeats and deaths.
    failures: Mutex<HashMap<String, u32>>,
}

impl QueuePoller {
    pub fn new(cloud: Arc<Cloud>, function: &str, trigger: QueueTrigger) -> Result<Arc<Self>> {
        let policy =
            cloud.wiring.queues.get(&trigger.queue).and_then(|queue| queue.redrive_policy.as_ref());
        let max_failures = policy
            .with_context(|| format!("{} has no redrive policy", trigger.queue))?
            .max_receive_count;
        let function = function.to_owned();
        Ok(Arc::new(Self { cloud, function, trigger, max_failures, failures: Mutex::default() }))
    }

    pub async fn run(self: Arc<Self>, mut arrivals: Arrivals) -> Result<()> {
        let concurrency = self.trigger.scaling_config.maximum_concurrency.min(MAX_CONCURRENCY);
        let instances = Arc::new(Semaphore::new(concurrency));
        let mut running = JoinSet::new();
        loop {
            let instance = instances.clone().acquire_owned().await?;
            let mut guards = Vec::new();
            while guards.is_empty() {
                tokio::select! {
                    _ = arrivals.recv_many(&mut guards, self.trigger.batch_size) => {}
                    Some(finished) = running.join_next() => finished??,
                }
            }
            self.cloud.queues.until_released(&self.trigger.queue).await;
            self.fill(&mut guards, &mut arrivals).await;
            let batch = self.cloud.queues.receive(&self.trigger.queue, guards).await?;
            let poller = self.clone();
            running.spawn(async move {
                let returning = poller.deliver(batch).await?;
                drop(instance);
                poller.put_back(returning).await
            });
        }
    }

    /// Waits out the batching window, if the trigger has one.
    async fn fill(&self, guards: &mut Vec<WorkGuard>, arrivals: &mut Arrivals) {
        let window = match self.trigger.maximum_batching_window_in_seconds {
            0 => return,
            _ if self.cloud.options.full_batches.contains(&self.trigger.queue.as_str()) => {
                Duration::MAX
            }
            seconds => Duration::from_secs(seconds),
        };
        let filling = async {
            while guards.len() < self.trigger.batch_size {
                let held = guards.len();
                let room = self.trigger.batch_size - guards.len();
                tokio::select! {
                    _ = arrivals.recv_many(guards, room) => {}
                    () = self.cloud.activity.gather(held) => return,
                }
            }
        };
        drop(tokio::time::timeout(window, filling).await);
    }

    /// Returns the messages that go back in the queue, each with its delay.
    async fn deliver(&self, received: Vec<Delivery>) -> Result<Vec<(Delivery, Duration)>> {
        let Cloud { faults, queues, data, .. } = &*self.cloud;
        let mut batch = Vec::new();
        let mut returning = Vec::new();
        for delivery in received {
            match faults.delay() {
                Some(delay) => returning.push((delivery, delay)),
                None => batch.push(delivery),
            }
        }
        if batch.is_empty() {
            return Ok(returning);
        }
        faults.reorder(&mut batch);
        let records: Vec<Value> = batch.iter().map(|delivery| self.record(delivery)).collect();
        let invocation = self.cloud.invoke_with_batch(&self.function, &records);
        let is_last_attempt = |it: &Delivery| {
            self.failures
                .lock()
                .get(&it.id)
                .is_some_and(|failures| failures + 1 == self.max_failures)
        };
        let _exemption = batch.iter().any(is_last_attempt).then(|| faults.spare(&self.function));
        let Some(failed) = faults.unless_killed(&self.function, invocation).await else {
            returning.extend(batch.into_iter().map(|delivery| (delivery, Duration::ZERO)));
            return Ok(returning);
        };
        for delivery in batch {
            let earlier_failures = self.failures.lock().remove(&delivery.id).unwrap_or(0);
            if failed.as_ref().is_none_or(|ids| ids.contains(&delivery.id)) {
                let failures = earlier_failures + 1;
                if failures < self.max_failures {
                    self.failures.lock().insert(delivery.id.clone(), failures);
                    returning.push((delivery, RETRY_DELAY_PER_FAILURE * failures));
                    continue;
                }
                tracing::error!(
                    queue = self.trigger.queue,
                    message_id = delivery.id,
                    "dead letter"
                );
                data.update(|state| {
                    state
                        .dead_letters
                        .push(StoredMessage::new(&self.trigger.queue, delivery.body.clone()))
                })?;
            } else if faults.repeat() {
                returning.push((delivery, faults.delay().unwrap_or_default()));
                continue;
            }
            queues.delete(&self.trigger.queue, delivery).await?;
        }
        Ok(returning)
    }

    async fn put_back(&self, returning: Vec<(Delivery, Duration)>) -> Result<()> {
        let returns = returning.into_iter().map(|(delivery, delay)| async move {
            self.cloud.activity.pause(delay).await;
            self.cloud.queues.put_back(&self.trigger.queue, delivery).await
        });
        futures::future::try_join_all(returns).await.map(drop)
    }

    fn record(&self, delivery: &Delivery) -> Value {
        let receive_count =
            self.failures.lock().get(&delivery.id).map_or(1, |failures| failures + 1);
        json!({
            "messageId": delivery.id,
            "body": delivery.body,
            "attributes": { "ApproximateReceiveCount": receive_count.to_string() },
            "messageAttributes": {},
            "eventSource": "aws:sqs",
            "eventSourceARN": format!("arn:aws:sqs:{REGION}:{ACCOUNT}:{}", self.trigger.queue),
            "awsRegion": REGION,
        })
    }
}
