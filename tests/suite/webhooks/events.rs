use std::collections::{BTreeMap, BTreeSet};

use serde_json::json;
use teahouse_domain::events::PUBLIC_EVENTS;

use super::Receiver;
use crate::support::{Site, repository};

/// The fields that the manual's table promises for each type.
fn promised() -> BTreeMap<String, Vec<String>> {
    let page = std::fs::read_to_string(repository().join("docs/events.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Types")).unwrap();
    let quoted = |cell: &str| Vec::from_iter(cell.split('`').skip(1).step_by(2).map(str::to_owned));
    let rows = table
        .lines()
        .filter(|line| line.starts_with("| `"))
        .map(|line| Vec::from_iter(line.split('|')));
    rows.flat_map(|cells| quoted(cells[1]).into_iter().map(move |kind| (kind, quoted(cells[3]))))
        .collect()
}

#[tokio::test]
async fn every_documented_event_comes_with_its_fields_and_without_text() {
    let (site, receiver) = (Site::start().await, Receiver::start().await);
    receiver.register(&site, "all", json!({ "events": PUBLIC_EVENTS.to_vec() })).await;
    let [a, b] = ["a", "b"].map(|id| site.user(id));
    let post = a.write("茶").await;
    site.drain().await;
    let comment = b.comment(&post, None, "茶").await;
    b.like(&post).await;
    b.follow("a").await;
    b.post("/v1/reports", json!({ "item": post, "category": "spam", "note": "茶" })).await.ok();
    site.drain().await;
    let approval =
        json!({ "action": "approve", "note": "茶", "items": [{ "id": post, "revision": 1 }] });
    site.operator().post("/v1/admin/moderation/decisions", approval).await.ok();
    a.patch(&format!("/v1/posts/{post}"), json!({ "text": "绿茶" })).await.ok();
    b.patch(&format!("/v1/comments/{comment}"), json!({ "text": "绿茶" })).await.ok();
    site.operator()
        .post("/v1/admin/points/adjustments", json!({ "user": "a", "points": 500, "reason": "茶" }))
        .await
        .ok();
    site.drain().await;
    site.set_clock("2030-06-11T09:10:00Z").await;
    site.settle().await;
    a.delete(&format!("/v1/posts/{post}")).await.ok();
    b.delete("/v1/me").await.ok();
    site.drain().await;

    let (promised, requests) = (promised(), receiver.take());
    assert_eq!(
        BTreeSet::from_iter(promised.keys().map(String::as_str)),
        PUBLIC_EVENTS.iter().copied().collect()
    );
    let mut unseen = promised.clone();
    for request in &requests {
        let event = request.json();
        let kind = event["type"].as_str().unwrap();
        assert!(promised[kind].iter().all(|field| event["data"].get(field).is_some()), "{event}");
        assert!(!request.body.contains('茶'));
        unseen.remove(kind);
    }
    assert_eq!(unseen, BTreeMap::new());
    let ids = BTreeSet::from_iter(requests.iter().map(|it| it.headers["webhook-id"].as_bytes()));
    assert_eq!(ids.len(), requests.len());
}
