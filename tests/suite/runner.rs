//! The local stack's own duties.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{Reply, Site};

/// Calls the embedded services with a function's identity.
pub async fn call_as(site: &Site, function: &str, target: &str, request: Value) -> Reply {
    let call = site.anonymous.request(Method::POST, "/_local/aws/").header("x-amz-target", target);
    Reply::to(
        call.header("authorization", format!("AWS4-HMAC-SHA256 Credential={function}/"))
            .json(&request),
    )
    .await
}

pub async fn send_poison(site: &Site) {
    let batch = json!({ "QueueUrl": "http://127.0.0.1/000000000000/FanOutQueue", "Entries": [{ "Id": "0", "MessageBody": "not JSON" }] });
    call_as(site, "fan-out", "AmazonSQS.SendMessageBatch", batch).await.ok();
}

#[tokio::test]
async fn a_function_may_do_only_what_its_role_allows() {
    let site = Site::start().await;
    let put = |pk: &str| json!({ "TableName": "FactsTable", "Item": { "pk": { "S": pk }, "sk": { "S": "x" } } });
    call_as(&site, "feed-read", "DynamoDB_20120810.PutItem", put("visits#a")).await.ok();
    for (function, pk) in [("feed-read", "post#1"), ("tally", "visits#a"), ("watched", "visits#a")]
    {
        let reply = call_as(&site, function, "DynamoDB_20120810.PutItem", put(pk)).await;
        assert_eq!(reply.body["__type"], "AccessDeniedException", "{function}");
    }
}

#[tokio::test]
async fn the_meter_puts_units_on_the_keys_that_bore_them() {
    let site = Site::start().await;
    let put = async |pk: &str, bytes: usize| {
        let item = json!({ "pk": { "S": pk }, "sk": { "S": "x" }, "list_pk": { "S": "shared" },
            "list_sk": { "S": pk }, "filler": { "S": "f".repeat(bytes) } });
        let request = json!({ "TableName": "ReactionsTable", "Item": item, "ConditionExpression": "attribute_not_exists(pk)" });
        call_as(&site, "import", "DynamoDB_20120810.PutItem", request).await;
    };
    let meter = site.metered(async {
        for (pk, bytes) in [("a", 1_500), ("b", 0), ("c", 0), ("b", 0)] {
            put(pk, bytes).await;
        }
    });
    let meter = meter.await;
    // The items take 2, 1 and 1 units, their index entries 3, and the failed condition 1.
    assert_eq!((&meter["write_units"], &meter["dynamodb_calls"]), (&json!(8.0), &json!(4)));
    assert_eq!(
        (&meter["hottest_key"], &meter["hottest_key_write_units"]),
        (&json!("ReactionsTable/List shared"), &json!(3.0))
    );
    assert!(meter["usd"].as_f64().unwrap() >= 8.0 * 0.625e-6);
}

#[tokio::test]
async fn poison_goes_to_the_dead_letters_and_holds_nothing_up() {
    let site = Site::start().await;
    send_poison(&site).await;
    let broken = json!({ "pk": { "S": "post#1" }, "sk": { "S": "post" }, "type": { "S": "post" } });
    call_as(
        &site,
        "import",
        "DynamoDB_20120810.PutItem",
        json!({ "TableName": "FactsTable", "Item": broken }),
    )
    .await
    .ok();
    site.user("a").write("t").await;

    for route in ["/_local/drain", "/_local/redrive"] {
        assert_eq!(site.anonymous.post(route, json!({})).await.ok(), json!({ "dead_letters": 2 }));
    }
    assert_eq!(site.user("a").all("/v1/timeline").await.len(), 1);
}

#[tokio::test]
async fn schedules_fire_by_the_local_clock() {
    let site = Site::with(|options| options.manual_schedules = false).await;
    site.add_section("tea").await;
    let post = site.user("a").write_in("tea", "t").await;
    site.drain().await;
    site.user("b").like(&post).await;
    site.drain().await;
    site.set_clock("2030-06-11T00:06:00Z").await;
    let caught_up = async {
        while site.anonymous.get("/v1/users/a").await.ok()["points"] != 7
            || site.anonymous.all("/v1/feed").await.is_empty()
        {
            tokio::time::sleep(std::time::Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(300), caught_up)
        .await
        .expect("no schedule fired");
}

#[tokio::test]
async fn a_page_on_another_origin_may_call_the_api_but_not_the_controls() {
    let site = Site::start().await;
    let preflight = async |path: &str| {
        let request =
            site.anonymous.request(Method::OPTIONS, path).header("origin", "https://example.com");
        Reply::to(request.header("access-control-request-method", "POST")).await.headers
    };
    let allowed = preflight("/v1/posts").await;
    assert_eq!(allowed["access-control-allow-origin"], "*");
    assert!(allowed["access-control-allow-headers"].to_str().unwrap().contains("idempotency-key"));
    assert!(!preflight("/_local/aws/").await.contains_key("access-control-allow-origin"));
}
