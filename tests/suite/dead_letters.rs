//! Stream batches that the relay has given up on.

use serde_json::json;

use crate::support::{Site, ids, teahouse};

async fn redrive(site: &Site) -> (bool, String) {
    let token = site.operator().token.unwrap();
    let output =
        teahouse(&["redrive", "--url", site.url(), "--token", &token]).output().await.unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[tokio::test]
async fn a_batch_that_was_given_up_is_counted_and_replayed() {
    let site = Site::start().await;
    let author = site.user("a");
    author.get("/v1/me").await.ok();
    site.drain().await;
    let stack = site.stack.as_ref().unwrap();
    stack.break_function(Some("event-relay"));
    let post = author.write("t").await;
    assert_eq!(site.anonymous.post("/_local/drain", json!({})).await.ok()["dead_letters"], 1);

    let queues = site.operator().get("/v1/admin/dead-letters").await.ok();
    let waiting = queues["queues"].as_array().unwrap().iter().filter(|it| it["waiting"] == 1);
    assert_eq!(Vec::from_iter(waiting.map(|it| &it["name"])), ["StreamDeadLetters"]);
    let (succeeded, message) = redrive(&site).await;
    assert!(!succeeded && message.contains("event-relay"), "{message}");

    stack.break_function(None);
    assert_eq!(
        redrive(&site).await,
        (true, "StreamDeadLetters: 1 found, 1 sent back\n".to_owned())
    );
    site.catch_up().await;
    assert_eq!(ids(&author.all("/v1/timeline").await), [post]);
    assert_eq!(redrive(&site).await, (true, "No dead letters.\n".to_owned()));
}
