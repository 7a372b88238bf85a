use serde_json::json;

use super::archive;
use crate::support::Site;

#[tokio::test]
async fn a_dry_run_shows_what_its_repair_then_changes() {
    let data = tempfile::tempdir().unwrap();
    let site = Site::with(|options| options.data = Some(data.path().into())).await;
    site.set_rule("post", 50, 1_000).await;
    let (a, b) = (site.user("a"), site.user("b"));
    let posts = [a.write("t").await, a.write("t").await, a.write("t").await];
    b.write("t").await;
    site.settle_on(11).await;
    a.delete(&format!("/v1/posts/{}", posts[0])).await.ok();
    b.write("t").await;
    site.settle_on(12).await;
    let standing = async || {
        json!([site.total("a").await, site.total("b").await, site.points("a").await["level"]])
    };
    assert_eq!(standing().await, json!([102, 102, 2]));

    let corrected = json!({ "post": { "points": 5, "daily_cap": 12 } });
    let differences = json!({ "users": 2, "points": { "post": -135 }, "largest": [
        { "user": "a", "before": 101, "after": 11 }, { "user": "b", "before": 51, "after": 6 }] });
    let dry_run = site.repair("2030-06-10", corrected.clone(), true).await;
    assert_eq!(
        (&dry_run["state"], &dry_run["outcome"]["differences"]),
        (&json!("finished"), &differences)
    );
    assert_eq!(standing().await, json!([102, 102, 2]));

    assert_eq!(
        site.repair("2030-06-10", corrected, false).await["outcome"]["differences"],
        differences
    );
    for kind in ["repair", "settlement"] {
        site.update_mode(kind, "2030-06-10", "rerun").await;
        site.drain().await;
        assert_eq!(standing().await, json!([12, 57, 1]));
    }
    // The later deletion is now worth what it takes from the repaired day.
    let ledger = ["11 post -1 -2", "11 visit 1 1", "10 post 3 12", "10 visit 1 1"]
        .map(|it| format!("2030-06-{it}"));
    assert_eq!(
        (site.ledger("a").await, &archive(data.path())["a"]),
        (ledger.to_vec(), &ledger.to_vec())
    );
    let version = &site.operator().all("/v1/admin/points/rules/versions").await[0];
    assert_eq!(
        json!([version["number"], version["repair"], version["note"]]),
        json!([2, true, "a slip"])
    );
}

#[tokio::test]
async fn a_bonus_is_fixed_when_its_day_is_first_settled() {
    let site = Site::start().await;
    site.set_levels(&[(0, json!({})), (100, json!({ "bonus_percent": 50 }))]).await;
    site.set_rule("listen", 10, 100).await;
    site.report("a", "listen", 20).await;
    site.settle_on(11).await;
    let action = site.report("a", "listen", 3).await;
    site.drain().await;
    assert_eq!(site.points("a").await["today"], 45);
    site.settle_on(12).await;

    site.repair("2030-06-10", json!({ "listen": { "points": 1, "daily_cap": 100 } }), false).await;
    assert_eq!(json!([site.total("a").await, site.points("a").await["level"]]), json!([65, 1]));
    site.repair("2030-06-11", json!({ "listen": { "points": 3, "daily_cap": 100 } }), false).await;
    site.service()
        .delete(&format!("/v1/points/actions/{}", action["id"].as_str().unwrap()))
        .await
        .ok();
    site.settle_on(13).await;
    let ledger = [
        "12 level_bonus 0 -4",
        "12 listen -3 -9",
        "11 level_bonus 0 4",
        "11 listen 3 9",
        "10 listen 20 20",
    ];
    assert_eq!(site.ledger("a").await, ledger.map(|it| format!("2030-06-{it}")));
}

#[tokio::test]
async fn a_repair_is_for_a_day_that_has_ended_and_needs_a_reason() {
    let site = Site::start().await;
    let good = json!({ "day": "2030-06-09", "actions": { "visit": null }, "dry_run": false, "reason": "r" });
    for (field, value, code) in [
        ("day", json!("2030-06-10"), "day_not_ended"),
        ("day", json!("2029-06-10"), "day_archived"),
        ("reason", json!(null), "empty_text"),
        ("dry_run", json!(null), "invalid_field"),
    ] {
        let mut body = good.clone();
        body[field] = value;
        site.operator().post("/v1/admin/points/repairs", body).await.refused(422, code);
    }
    site.service().post("/v1/admin/points/repairs", good).await.refused(403, "role_required");
}

#[tokio::test]
async fn a_repair_corrects_the_levels_that_are_announced() {
    let site = Site::start().await;
    site.set_rule("comment", 2_000, 20_000).await;
    let (a, post) = (site.user("a"), site.service().write("t").await);
    site.drain().await;
    a.comment(&post, None, "t").await;
    for day in ["2030-06-10", "2030-06-11"] {
        site.update_mode("push", day, "stop").await;
    }
    site.settle_on(11).await;
    a.get("/v1/me").await.ok();
    site.settle_on(12).await;
    site.repair("2030-06-10", json!({ "comment": { "points": 2, "daily_cap": 20 } }), false).await;
    site.update_mode("push", "2030-06-10", "rerun").await;
    site.drain().await;

    let told = async || {
        let inbox = a.all("/v1/me/notifications").await;
        serde_json::Value::from_iter(
            inbox.iter().map(|it| json!([it["kind"], it["total"], it["level"]])),
        )
    };
    assert_eq!(told().await, json!([["daily_report", 4, 1], ["daily_report", 3, 1]]));
    let events = site.local("events").await;
    let pushed = events
        .iter()
        .map(|it| &it["detail"])
        .filter(|it| it["data"]["user"] == "a" && it["data"]["level"].is_number());
    assert_eq!(
        Vec::from_iter(pushed.map(|it| json!([it["type"], it["data"]["level"]]))),
        [json!(["points.daily_report", 1])]
    );

    // The level that was never reached is news when it is.
    site.set_rule("listen", 100, 100).await;
    site.report("a", "listen", 1).await;
    site.settle_on(13).await;
    assert_eq!(told().await[0], json!(["level_up", null, 2]));
    site.verified().await;
}
