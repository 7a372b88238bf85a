use serde_json::{Value, json};

use crate::support::{Site, ids};

/// The `detail` of each event for one user.
async fn pushed_to(site: &Site, user: &str) -> Vec<Value> {
    let details = site.local("events").await.into_iter().map(|event| event["detail"].clone());
    details.filter(|detail| detail["data"]["user"] == user).collect()
}

#[tokio::test]
async fn a_report_is_in_the_inbox_at_settlement_and_on_the_bus_at_the_local_hour() {
    let site = Site::with(|options| options.timezone = "Asia/Shanghai".into()).await;
    site.operator()
        .put_json("/v1/admin/points/push", json!({ "hour": 24 }))
        .await
        .refused(422, "invalid_field");
    site.operator().put_json("/v1/admin/points/push", json!({ "hour": 8 })).await.ok();
    site.set_rule("listen", 10, 1_000).await;
    site.user("a").get("/v1/me").await.ok();
    site.report("a", "listen", 10).await;
    site.drain().await;
    site.set_clock("2030-06-11T07:55:00+08:00").await;
    site.settle().await;
    let inbox = site.user("a").all("/v1/me/notifications?limit=1").await;
    let created_at = "2030-06-10T16:00:00Z";
    let expected = json!([
        { "id": "level_up:2030-06-10:a", "kind": "level_up", "created_at": created_at, "updated_at": created_at, "unread": true, "user": "a", "day": "2030-06-10", "level": 2 },
        { "id": "daily_report:2030-06-10:a", "kind": "daily_report", "created_at": created_at, "updated_at": created_at, "unread": true, "user": "a", "day": "2030-06-10",
            "points": 101, "total": 101, "level": 2,
            "entries": [{ "action": "listen", "count": 10, "points": 100 }, { "action": "visit", "count": 1, "points": 1 }] },
    ]);
    assert_eq!((json!(inbox), pushed_to(&site, "a").await), (expected, vec![]));

    site.set_clock("2030-06-11T08:05:00+08:00").await;
    site.settle().await;
    site.settle().await;
    let pushed = pushed_to(&site, "a").await;
    assert_eq!(ids(&pushed), ids(&inbox));
    assert_eq!(
        json!([pushed[0]["type"], pushed[1]["type"], pushed[1]["data"]["total"]]),
        json!(["points.level_up", "points.daily_report", 101])
    );

    site.set_clock("2030-06-12T08:05:00+08:00").await;
    site.settle().await;
    let inbox = site.user("a").all("/v1/me/notifications").await;
    assert_eq!(
        json!([inbox.len(), inbox[0]["kind"], inbox[0]["total"]]),
        json!([3, "daily_report", 102])
    );
}

#[tokio::test]
async fn a_push_is_stopped_and_run_again_apart_from_settlement() {
    let site = Site::start().await;
    site.user("a").write("t").await;
    site.update_mode("push", "2030-06-10", "stop").await;
    site.settle_on(11).await;
    site.user("a").write("t").await;
    site.settle_on(13).await;
    assert_eq!(
        (site.total("a").await, ids(&pushed_to(&site, "a").await)),
        (12, vec!["daily_report:2030-06-11:a".into()])
    );

    site.update_mode("push", "2030-06-10", "resume").await;
    site.drain().await;
    site.repair("2030-06-10", json!({ "post": null }), false).await;
    site.update_mode("push", "2030-06-10", "rerun").await;
    site.drain().await;
    let [_, wrong, corrected] = &pushed_to(&site, "a").await[..] else {
        panic!("not three events")
    };
    assert_eq!(json!([wrong["data"]["points"], corrected["data"]["points"]]), json!([6, 1]));
    assert!(
        wrong["id"] == corrected["id"] && wrong["version"].as_u64() < corrected["version"].as_u64()
    );
}

#[tokio::test]
async fn users_who_have_been_away_for_180_days_earn_but_are_not_told() {
    let site = Site::start().await;
    for (user, seen) in [("gone", "2029-12-12T12:00:00Z"), ("away", "2029-12-13T12:00:00Z")] {
        site.set_clock(seen).await;
        site.user(user).get("/v1/me").await.ok();
        site.drain().await;
    }
    site.set_clock("2030-06-10T12:00:00Z").await;
    site.set_rule("gift", 100, 100).await;
    for user in ["gone", "away", "never seen"] {
        site.report(user, "gift", 1).await;
    }
    site.settle_on(12).await;
    for (user, told) in [("gone", 0), ("away", 2), ("never seen", 0)] {
        let pushed =
            pushed_to(&site, user).await.into_iter().filter(|it| it["data"]["day"] == "2030-06-10");
        assert_eq!(
            (pushed.count(), site.user(user).all("/v1/me/notifications").await.len()),
            (told, told),
            "{user}"
        );
        assert!(site.total(user).await >= 100);
    }
    // They hear of their new level once they are back.
    site.settle_on(13).await;
    assert_eq!(
        site.user("gone").all("/v1/me/notifications").await[0]["id"],
        "level_up:2030-06-12:gone"
    );
}
