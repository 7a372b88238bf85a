//! Lambda's stream poller: delivers a table's changes in order, and resumes at the first failure.

use std::{sync::Arc, time::Duration};

use anyhow::Result;
use serde_json::Value;

use super::{Cloud, data::StoredMessage, queues::Arrivals, wiring::StreamTrigger};

const RETRY_DELAY: Duration = Duration::from_secs(1);

fn sequence_number(record: &Value) -> &str {
    record.pointer("/dynamodb/SequenceNumber").and_then(Value::as_str).unwrap_or_default()
}

pub async fn run(
    cloud: Arc<Cloud>,
    function: String,
    trigger: StreamTrigger,
    mut arrivals: Arrivals,
) -> Result<()> {
    let mut guards = Vec::new();
    while arrivals.recv_many(&mut guards, usize::MAX).await > 0 {
        if let Some(lag) = cloud.options.relay_lag {
            cloud.activity.pause(lag).await;
        }
        // The announced writes are in the stream, so reading to its end covers them.
        let mut failures = 0;
        loop {
            let position = cloud.stream_positions.lock().get(&trigger.table).cloned();
            let records =
                cloud.dynamo.records(&trigger.table, position, trigger.batch_size).await?;
            let Some(first) = records.first() else { break };
            // Lambda bisects a batch that fails as a whole, which ends with its first bad record
            // alone.
            let batch = if failures > 0 { std::slice::from_ref(first) } else { &records };
            let _exemption =
                (failures == trigger.maximum_retry_attempts).then(|| cloud.faults.spare(&function));
            let Some(handled) =
                cloud.faults.unless_killed(&function, handled(&cloud, &function, batch)).await
            else {
                continue;
            };
            let last = match handled.last() {
                Some(_) if cloud.faults.repeat() => continue,
                Some(last) => last,
                None if failures < trigger.maximum_retry_attempts => {
                    failures += 1;
                    cloud.activity.pause(RETRY_DELAY).await;
                    continue;
                }
                None => {
                    tracing::error!(
                        table = trigger.table,
                        sequence_number = sequence_number(first),
                        "dead letter"
                    );
                    cloud.data.update(|state| {
                        state
                            .dead_letters
                            .push(StoredMessage::new(&trigger.table, first.to_string()))
                    })?;
                    first
                }
            };
            failures = 0;
            cloud
                .stream_positions
                .lock()
                .insert(trigger.table.clone(), sequence_number(last).to_owned());
        }
        guards.clear();
    }
    Ok(())
}

/// Delivers `batch`, and returns the records before the first that failed.
pub async fn handled<'a>(cloud: &Cloud, function: &str, batch: &'a [Value]) -> &'a [Value] {
    let Some(failed) = cloud.invoke_with_batch(function, batch).await else { return &[] };
    let is_failed = |record: &Value| failed.iter().any(|id| id == sequence_number(record));
    batch.split(is_failed).next().unwrap_or_default()
}
