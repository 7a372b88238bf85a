use serde_json::{Value, json};

use super::*;
use crate::runner::call_as;

/// What the schedule does at `time`. Returns the number of dead letters.
async fn tick(site: &Site, time: &str) -> Value {
    site.set_clock(&format!("2030-06-10T{time}:00Z")).await;
    let path = "/_local/run/score-aggregate?only_due=true".to_owned();
    act(&site.anonymous, path).await.ok()["dead_letters"].clone()
}

async fn list_of(site: &Site, section: &str) -> Value {
    site.operator().get(&format!("/v1/admin/sections/{section}/ranking")).await.ok()["list"].clone()
}

async fn ranked_at(site: &Site, section: &str) -> String {
    list_of(site, section).await["ranked_at"].as_str().unwrap()[11..16].to_owned()
}

async fn is_overdue(site: &Site) -> bool {
    site.failing_checks().await.contains("hot_lists")
}

#[tokio::test]
async fn each_section_is_ranked_at_its_own_cadence() {
    let site = Site::start().await;
    stock(&site, "busy", (0..100).map(|n| (n, 1, 0, 0))).await;
    stock(&site, "usual", [("usual", 600, 1, 0)]).await;
    stock(&site, "quiet", [("quiet", 2_000, 1, 0)]).await;
    for (time, expected) in [
        ("12:00", ["12:00", "12:00", "12:00"]),
        ("12:05", ["12:05", "12:00", "12:00"]),
        ("12:10", ["12:10", "12:10", "12:00"]),
        ("12:15", ["12:15", "12:10", "12:00"]),
        ("12:20", ["12:20", "12:20", "12:00"]),
        ("12:25", ["12:25", "12:20", "12:00"]),
        ("12:30", ["12:30", "12:30", "12:30"]),
    ] {
        assert_eq!(tick(&site, time).await, 0);
        for (section, expected) in ["busy", "usual", "quiet"].into_iter().zip(expected) {
            assert_eq!(ranked_at(&site, section).await, expected, "{section} at {time}");
        }
        assert_eq!(ranked_at(&site, "@site").await, time);
        assert!(!is_overdue(&site).await, "at {time}");
    }

    let fix = async |minutes: Value| {
        let settings = json!({ "name": "quiet", "cadence_minutes": minutes });
        site.operator().put_json("/v1/admin/sections/quiet", settings).await
    };
    assert!(fix(json!(7)).await.refused(422, "invalid_field").contains("must be 5, 10 or 30"));
    for (minutes, expected) in [(json!(5), 5), (Value::Null, 30)] {
        fix(minutes).await.ok();
        site.drain().await;
        assert_eq!(list_of(&site, "quiet").await["cadence_minutes"], expected);
    }
}

#[tokio::test]
async fn a_section_that_fails_keeps_its_list_fails_the_health_check_and_holds_up_no_other() {
    let site = two_posts(Site::start().await).await;
    let put_row = async |item: Value| {
        let request = json!({ "TableName": "ViewsTable", "Item": item });
        call_as(&site, "score-aggregate", "DynamoDB_20120810.PutItem", request).await.ok();
    };
    put_row(json!({ "pk": { "S": "post#broken" }, "sk": { "S": "x" },
        "section_pk": { "S": "tea#0" }, "list_sk": { "S": "unreadable" } }))
    .await;
    stock(&site, "city", [("news", 180, 50, 0)]).await;

    assert_eq!(tick(&site, "12:10").await, 1);
    assert!(!is_overdue(&site).await);
    assert_eq!(texts(&site.operator().all(TEA).await), CALM);
    assert_eq!(texts(&site.operator().all("/v1/feed").await), ["news", "liked", "argued"]);
    assert_eq!(tick(&site, "12:15").await, 2);
    assert!(is_overdue(&site).await);
    assert!(list_of(&site, "tea").await["overdue_seconds"].as_i64() >= Some(300));

    put_row(json!({ "pk": { "S": "post#broken" }, "sk": { "S": "x" } })).await;
    assert_eq!(act(&site.anonymous, "/_local/redrive".into()).await.ok()["dead_letters"], 0);
    assert_eq!(ranked_at(&site, "tea").await, "12:15");
    tick(&site, "12:20").await;
    assert!(!is_overdue(&site).await);
}

#[tokio::test]
async fn a_scheduled_change_reranks_at_its_time_and_not_at_the_next_tick() {
    let site = two_posts(Site::start().await).await;
    for (path, weight, time) in [(DEFAULT, 6, "12:02"), (RANKING, 3, "12:17")] {
        let change =
            json!({ "comment_weight": weight, "effect_at": format!("2030-06-10T{time}:00Z") });
        assert_eq!(site.operator().post(path, change).await.ok()["status"], "scheduled");
    }
    assert_eq!(order(&site, "/v1/feed").await, CALM);
    site.set_clock("2030-06-10T12:02:02Z").await;
    assert_eq!(order(&site, "/v1/feed").await, HEATED);

    for time in ["12:05", "12:10", "12:15"] {
        tick(&site, time).await;
    }
    assert_eq!(order(&site, "/v1/feed").await, HEATED);
    site.set_clock("2030-06-10T12:17:02Z").await;
    assert_eq!(order(&site, "/v1/feed").await, CALM);
}
