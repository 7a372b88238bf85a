//! A trial import, and then the final export on the day of the switch.

use serde_json::{Value, json};

use super::{assert_says, outline};
use crate::support::{Site, id, repository};

const URL: &str = "https://tea.example/a";

fn post(title: &str) -> Value {
    json!({ "type": "post", "external_id": "p", "author": "a", "title": title, "url": URL, "created_at": "2020-01-01T00:00:00Z" })
}

fn comment(number: u8, status: &str, text: &str) -> Value {
    json!({ "type": "comment", "external_id": number.to_string(), "on": { "post": "p" }, "author": "a", "text": text,
            "status": status, "created_at": format!("2020-01-02T00:00:{number:02}Z") })
}

fn comment_id(number: u8) -> String {
    teahouse_domain::CommentId::for_external(&number.to_string().parse().unwrap()).to_string()
}

fn balance(points: i64) -> Value {
    json!({ "type": "balance", "user": "a", "points": points })
}

async fn import(site: &Site, records: &[Value]) -> String {
    let lines = Vec::from_iter(records.iter().map(Value::to_string)).join("\n");
    site.import_bytes("jsonl", "a.jsonl", lines, &[]).await.unwrap()
}

#[tokio::test]
async fn what_changed_at_the_source_is_applied_unless_it_has_changed_here() {
    let site = Site::start().await;
    let name = |name: &str| json!({ "type": "user", "id": "a", "name": name });
    let mut trial = Vec::from_iter((1..=6).map(|number| comment(number, "published", "old")));
    trial.extend([comment(7, "held", "waits"), post("Tae"), name("Old")]);
    import(&site, &trial).await;
    site.user("a")
        .patch(&format!("/v1/comments/{}", comment_id(4)), json!({ "text": "mine" }))
        .await
        .ok();
    site.user("a").delete(&format!("/v1/comments/{}", comment_id(5))).await.ok();
    site.drain().await;

    let last = [
        comment(1, "deleted", ""),
        comment(2, "published", "new"),
        comment(3, "rejected", "old"),
        comment(4, "deleted", ""),
        comment(5, "published", "new"),
        comment(6, "published", "old"),
        comment(7, "published", "waits"),
        post("Tea"),
        name("New"),
    ];
    let summary = import(&site, &last).await;
    let post = site.thread_at(URL).await;
    assert_eq!(outline(&site, &post).await, ["New: new", "New: mine", "New: old", "New: waits"]);
    assert_eq!((&post["title"], &post["comment_count"]), (&json!("Tea"), &json!(4)));
    assert_says(
        &summary,
        &[
            "comments: 0 created, 1 unchanged, 0 refused, 4 updated, 2 kept",
            "changed here (a.jsonl line 4, a.jsonl line 5)",
        ],
    );
    assert_says(
        &import(&site, &last).await,
        &["comments: 0 created, 5 unchanged, 0 refused, 2 kept"],
    );

    // An older file brings back nothing that was deleted.
    import(&site, &trial[..1]).await;
    site.anonymous
        .get(&format!("/v1/comments/{}", comment_id(1)))
        .await
        .refused(404, "comment_not_found");
    site.verified().await;
}

#[tokio::test]
async fn a_changed_balance_is_applied_beside_what_was_earned_here() {
    let site = Site::start().await;
    import(&site, &[balance(1_200)]).await;
    site.user("a").write("t").await;
    site.skip(jiff::SignedDuration::from_hours(24)).await;
    site.settle().await;
    for (points, said) in
        [(1_500, "1 updated"), (1_500, "1 unchanged"), (1_200, "1 updated"), (0, "1 updated")]
    {
        let summary = import(&site, &[balance(points)]).await;
        site.settle().await;
        assert_eq!(site.service().get("/v1/users/a/points").await.ok()["total"], points + 6);
        assert_says(&summary, &[said]);
    }
    site.verified().await;
}

#[tokio::test]
async fn a_level_that_was_imported_is_no_news() {
    let site = Site::start().await;
    for points in [1_200, 3_000] {
        import(&site, &[balance(points)]).await;
        site.settle().await;
        site.user("a").write("t").await;
        site.drain().await;
        site.skip(jiff::SignedDuration::from_hours(24)).await;
        site.settle().await;
    }
    let inbox = site.user("a").all("/v1/me/notifications").await;
    assert_eq!(
        Value::from_iter(inbox.iter().map(|it| json!([it["kind"], it["level"]]))),
        json!([["daily_report", 4], ["daily_report", 3]])
    );
}

#[tokio::test]
async fn an_edit_does_not_publish_what_was_imported_as_rejected() {
    let site = Site::start().await;
    import(&site, &[post("Tea"), comment(1, "rejected", "spam")]).await;
    let path = format!("/v1/comments/{}", comment_id(1));
    site.user("a").patch(&path, json!({ "text": "A good cup of tea." })).await.ok();
    site.drain().await;
    assert_eq!(site.user("a").get(&path).await.ok()["status"], "held");
}

#[tokio::test]
async fn the_manual_shows_how_to_import_a_ban() {
    let site = Site::start().await;
    let page = std::fs::read_to_string(repository().join("docs/import.md")).unwrap();
    let line =
        page.lines().find(|line| line.starts_with('{') && line.contains(r#""ban""#)).unwrap();
    let record: Value = serde_json::from_str(line).unwrap();
    import(&site, std::slice::from_ref(&record)).await;
    site.user(&id(&record)).post("/v1/posts", json!({ "text": "t" })).await.refused(403, "banned");
}
