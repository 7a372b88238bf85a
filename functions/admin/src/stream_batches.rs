//! Stream batches that Lambda gave up on. Each is stored in a bucket, and a dead letter names it.

use anyhow::{Context, ensure};
use aws_sdk_lambda::primitives::Blob;
use futures::{FutureExt, future::join_all};
use serde_json::Value;
use teahouse_api::{Problem, Result};
use teahouse_runtime::{DeadLetterQueue, Host};

/// Sends batches to the relay again, and returns how many it accepted. The others stay queued.
pub async fn replay(host: &Host, queue: &DeadLetterQueue, limit: usize) -> Result<usize> {
    if limit == 0 {
        return Ok(0);
    }
    let messages = queue.receive(limit).await?;
    let replays =
        messages.iter().map(|message| replay_one(host, message.body().unwrap_or_default()));
    let outcomes = join_all(replays).await;
    let mut done = Vec::new();
    let mut failure = None;
    for (message, outcome) in messages.into_iter().zip(outcomes) {
        match outcome {
            Ok(()) => done.push(message),
            Err(error) => failure = Some(error),
        }
    }
    let count = done.len();
    if count > 0 {
        queue.delete(done).await?;
    } else if let Some(error) = failure {
        return Err(Problem::conflict("replay_failed", format!("queue: {error}")));
    }
    Ok(count)
}

/// `notice` is S3's event for the new object.
async fn replay_one(host: &Host, notice: &str) -> anyhow::Result<()> {
    let notice: Value = serde_json::from_str(notice).context("a dead letter is not JSON")?;
    let key = notice.pointer("/detail/object/key").and_then(Value::as_str);
    let key = key.context("a dead letter names no object")?;
    let object = host.bucket("FAILED_STREAM_BATCHES")?.get(key).await;
    let object = object.with_context(|| format!("`{key}` cannot be read from the bucket"))?;
    let record: Value =
        serde_json::from_slice(&object).with_context(|| format!("`{key}` is not JSON"))?;
    let batch = record.get("payload").and_then(Value::as_str);
    let batch = batch.with_context(|| format!("`{key}` holds no records"))?;

    let call = aws_sdk_lambda::Client::new(&host.sdk).invoke();
    let call = call.function_name(host.required("EVENT_RELAY_FUNCTION")?).payload(Blob::new(batch));
    let answer = call.send().boxed().await.context("event-relay could not be invoked")?.payload;
    let answer =
        answer.and_then(|it| serde_json::from_slice::<Value>(it.as_ref()).ok()).unwrap_or_default();
    let failures = answer.get("batchItemFailures").and_then(Value::as_array);
    ensure!(
        failures.is_some_and(Vec::is_empty),
        "event-relay failed on `{key}` again; its log has the cause"
    );
    Ok(())
}
