//! Faults in the functions' calls to DynamoDB, SQS and EventBridge.

use std::time::Duration;

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::{Faults, OFTEN, RARELY};

const LONGEST_LAG_MS: u64 = 1_000;
/// Throttling lasts, so that a call's retries sometimes run out.
const THROTTLED_AGAIN: u32 = 2;
const SINGLE_WRITES: [&str; 3] = ["PutItem", "UpdateItem", "DeleteItem"];
const OTHER_WRITES: [&str; 4] =
    ["BatchWriteItem", "TransactWriteItems", "SendMessageBatch", "PutEvents"];

fn error(status: StatusCode, kind: &str) -> Response {
    (status, Json(json!({ "__type": kind, "message": "injected" }))).into_response()
}

impl Faults {
    fn may_fail(&self, caller: &str, is_retry: bool) -> Option<()> {
        let is_safe = (is_retry && self.shielded.contains(caller))
            || self.spared.lock().iter().any(|it| it == caller);
        (!is_safe).then_some(())
    }

    /// An injected error, to return instead of making the call.
    pub fn refusal(&self, caller: &str, is_retry: bool, operation: &str) -> Option<Response> {
        self.may_fail(caller, is_retry)?;
        let odds = if is_retry { THROTTLED_AGAIN } else { RARELY };
        let throttled = self
            .one_in(odds, "throttled", |_| error(StatusCode::BAD_REQUEST, "ThrottlingException"));
        throttled.or_else(|| match operation {
            "TransactWriteItems" => self.one_in(OFTEN, "conflict", |dice| {
                let reasons = json!([{ "Code": dice.choice(["TransactionConflict", "ThrottlingError"]) }]);
                let body = json!({ "__type": "TransactionCanceledException", "CancellationReasons": reasons });
                (StatusCode::BAD_REQUEST, Json(body)).into_response()
            }),
            _ if SINGLE_WRITES.contains(&operation) => {
                self.one_in(RARELY, "conflict", |_| error(StatusCode::BAD_REQUEST, "TransactionConflictException"))
            }
            _ => None,
        })
    }

    /// An injected error, to return in place of the reply to a write that was made.
    pub fn lost_reply(&self, caller: &str, is_retry: bool, operation: &str) -> Option<Response> {
        self.may_fail(caller, is_retry)
            .filter(|()| SINGLE_WRITES.contains(&operation) || OTHER_WRITES.contains(&operation))?;
        self.one_in(RARELY, "lost reply", |_| {
            error(StatusCode::INTERNAL_SERVER_ERROR, "InternalServerError")
        })
    }

    /// Whether one entry of a batch of messages or events fails, in an answer of 200.
    pub fn entry_fails(&self, caller: &str, kind: &'static str) -> bool {
        self.may_fail(caller, false).and_then(|()| self.one_in(RARELY, kind, |_| ())).is_some()
    }

    /// How old the data may be that an eventually consistent read gets.
    pub fn lag(&self, operation: &str, request: &Value) -> Option<Duration> {
        let is_strong = |part: &Value| part.get("ConsistentRead") == Some(&Value::Bool(true));
        let is_eventual = match operation {
            "GetItem" | "Query" | "Scan" => !is_strong(request),
            "BatchGetItem" => !request.get("RequestItems")?.as_object()?.values().any(is_strong),
            _ => false,
        };
        is_eventual.then(|| {
            self.one_in(OFTEN, "stale read", |dice| {
                Duration::from_millis(dice.u64(..=LONGEST_LAG_MS))
            })
        })?
    }

    /// Ends a page early, as DynamoDB does at 1 MB.
    pub fn shorten_page(&self, request: &mut Value) -> Option<()> {
        let limit = request.get_mut("Limit")?;
        let asked = limit.as_u64().filter(|&asked| asked > 1)?;
        *limit = self
            .one_in(OFTEN, "short page", |dice| {
                (dice.u64(..asked) >> dice.u32(..=asked.ilog2())).max(1)
            })?
            .into();
        Some(())
    }

    /// Removes part of a batch request, and returns the response field that reports it unprocessed.
    pub fn leave_unprocessed(
        &self,
        operation: &str,
        request: &mut Value,
    ) -> Option<(String, Value)> {
        let (field, path) = match operation {
            "BatchWriteItem" => ("UnprocessedItems", ""),
            "BatchGetItem" => ("UnprocessedKeys", "/Keys"),
            _ => return None,
        };
        let (table, work) = request.get_mut("RequestItems")?.as_object_mut()?.iter_mut().next()?;
        let size = work.pointer(path)?.as_array().map(Vec::len).filter(|&size| size > 1)?;
        let done = self.one_in(OFTEN, "unprocessed", |dice| dice.usize(1..size))?;
        let mut leftover = work.clone();
        *leftover.pointer_mut(path)? =
            work.pointer_mut(path)?.as_array_mut()?.split_off(done).into();
        Some((field.to_owned(), json!({ table: leftover })))
    }
}
