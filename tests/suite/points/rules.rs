use futures::future::join_all;
use serde_json::json;

use crate::support::{Site, id};

const RULES: &str = "/v1/admin/points/rules";
const ACTIONS: &str = "/v1/points/actions";
const ADJUSTMENTS: &str = "/v1/admin/points/adjustments";

#[tokio::test]
async fn a_rule_holds_from_its_day_and_a_reversal_goes_by_the_day_of_its_award() {
    let site = Site::start().await;
    let (operator, user) = (site.operator(), site.user("a"));
    let scheduled = json!({ "from_day": "2030-06-11", "note": "a week of writing",
        "actions": { "post": { "points": 8, "daily_cap": 12 }, "visit": null } });
    assert_eq!(operator.post(RULES, scheduled).await.ok()["number"], 1);
    site.set_rule("share", 3, 3).await;
    let first = user.write("t").await;
    site.settle_on(11).await;
    user.write("t").await;
    user.write("t").await;
    site.settle_on(12).await;
    user.delete(&format!("/v1/posts/{first}")).await.ok();
    site.settle_on(13).await;
    let ledger = [
        "12 post -1 -5",
        "12 visit 1 0",
        "11 post 2 12",
        "11 visit 1 0",
        "10 post 1 5",
        "10 visit 1 1",
    ];
    assert_eq!(site.ledger("a").await, ledger.map(|it| format!("2030-06-{it}")));

    let current = site.anonymous.get("/v1/points/rules").await.ok()["actions"].clone();
    assert_eq!(
        json!([current["post"]["points"], current["share"]["points"], current["visit"]]),
        json!([8, 3, null])
    );
    assert_eq!(
        operator.get(&format!("{RULES}?day=2030-06-10")).await.ok()["actions"]["post"]["points"],
        5
    );
    let versions = operator.all(&format!("{RULES}/versions?limit=1")).await;
    assert_eq!(
        json!([versions.len(), versions[1]["note"], versions[1]["created_by"]]),
        json!([2, "a week of writing", "operator"])
    );
}

#[tokio::test]
async fn changes_at_once_each_get_a_version() {
    let site = Site::start().await;
    let actions = ["a", "b", "c", "d"];
    join_all(actions.map(|action| site.set_rule(action, 1, 1))).await;
    let rules = site.operator().get(RULES).await.ok();
    assert!(actions.iter().all(|action| rules["actions"][action]["points"] == 1), "{rules}");
}

#[tokio::test]
async fn bad_rules_are_refused_with_their_field() {
    let site = Site::start().await;
    let rule = json!({ "points": 1, "daily_cap": 1 });
    let many = serde_json::Map::from_iter((0..58).map(|n| (format!("a{n}"), rule.clone())));
    for (body, code, field) in [
        (json!({ "actions": {} }), "invalid_field", "actions:"),
        (json!({ "actions": { "Check-In": rule } }), "invalid_field", "a-z"),
        (json!({ "actions": { "level_bonus": rule } }), "invalid_field", "reserved"),
        (
            json!({ "actions": { "post": { "points": -1, "daily_cap": 1 } } }),
            "invalid_field",
            "actions.post.points",
        ),
        (
            json!({ "actions": { "post": { "points": 1.5, "daily_cap": 1 } } }),
            "invalid_field",
            "actions.post.points",
        ),
        (json!({ "actions": { "post": { "points": 1 } } }), "invalid_field", "daily_cap"),
        (json!({ "actions": many }), "too_many_actions", "actions:"),
        (
            json!({ "actions": { "post": rule }, "from_day": "2030-06-09" }),
            "day_has_ended",
            "from_day",
        ),
        (json!({ "actions": { "post": rule }, "from_day": "June" }), "invalid_field", "from_day"),
        (
            json!({ "actions": { "post": rule }, "from_day": "2030-06-11T23:00:00+08:00" }),
            "invalid_field",
            "from_day",
        ),
    ] {
        let detail = site.operator().post(RULES, body).await.refused(422, code);
        assert!(detail.contains(field), "{detail}");
    }
    site.service()
        .post(RULES, json!({ "actions": { "post": rule } }))
        .await
        .refused(403, "role_required");
    assert!(site.operator().all(&format!("{RULES}/versions")).await.is_empty());
}

#[tokio::test]
async fn the_hosts_action_counts_once_on_its_own_day_up_to_its_cap() {
    let site = Site::start().await;
    site.set_rule("listen", 3, 10).await;
    let (host, body) = (site.service(), json!({ "user": "阿毛", "action": "listen" }));
    let replies = join_all((0..10).map(|_| host.post_with_key(ACTIONS, "k", body.clone()))).await;
    let ids = Vec::from_iter(replies.into_iter().map(|reply| id(&reply.ok())));
    assert!(ids.iter().all(|id| *id == ids[0]));
    site.drain().await;
    assert_eq!(site.points("阿毛").await["today"], 3);
    site.settle_on(11).await;

    let late = json!({ "user": "阿毛", "action": "listen", "count": 3, "occurred_at": "2030-06-10T23:00:00Z" });
    assert_eq!(host.post_with_key(ACTIONS, "late", late).await.ok()["day"], "2030-06-10");
    for _ in 0..2 {
        host.delete(&format!("{ACTIONS}/{}", ids[0])).await.ok();
    }
    site.operator().post(RULES, json!({ "actions": { "listen": null } })).await.ok();
    assert_eq!(host.post_with_key(ACTIONS, "k", body).await.ok()["revoked"], true);
    site.settle_on(12).await;
    assert_eq!(site.ledger("阿毛").await, ["2030-06-11 listen -1 -1", "2030-06-10 listen 4 10"]);
}

#[tokio::test]
async fn a_report_needs_the_host_a_key_and_one_of_its_own_actions() {
    let site = Site::start().await;
    site.set_rule("listen", 1, 1).await;
    let (host, good) = (site.service(), json!({ "user": "a", "action": "listen" }));
    site.operator().post_with_key(ACTIONS, "k", good.clone()).await.refused(403, "role_required");
    host.post(ACTIONS, good.clone()).await.refused(400, "idempotency_key_required");
    for (field, value, code) in [
        ("action", json!("post"), "unknown_action"),
        ("action", json!("adjustment"), "unknown_action"),
        ("action", json!("sing"), "unknown_action"),
        ("count", json!(0), "invalid_field"),
        ("count", json!(10_001), "invalid_field"),
        ("occurred_at", json!("2030-06-10T13:00:00Z"), "invalid_time"),
        ("occurred_at", json!("2030-01-01T00:00:00Z"), "invalid_time"),
        ("user", json!("teahouse:self-check"), "invalid_field"),
    ] {
        let mut body = good.clone();
        body[field] = value;
        assert!(host.post_with_key(ACTIONS, "k", body).await.refused(422, code).starts_with(field));
    }
    host.post_with_key(ACTIONS, "k", good).await.ok();
    host.post_with_key(ACTIONS, "k", json!({ "user": "b", "action": "listen" }))
        .await
        .refused(422, "idempotency_key_reused");
}

#[tokio::test]
async fn an_adjustment_has_a_reason_no_cap_and_a_record() {
    let site = Site::start().await;
    let operator = site.operator();
    for user in ["a", "b"] {
        site.user(user).get("/v1/me").await.ok();
    }
    site.settle_on(11).await;
    let prize =
        json!({ "user": "a", "points": 5_000, "reason": "征文一等奖", "day": "2030-06-10" });
    let first = operator.post_with_key(ADJUSTMENTS, "k", prize.clone()).await.ok();
    assert_eq!(operator.post_with_key(ADJUSTMENTS, "k", prize).await.ok(), first);
    site.settle().await;
    assert_eq!(json!([site.total("a").await, site.points("a").await["level"]]), json!([5_001, 4]));
    for (user, points) in [("a", -4_000), ("a", -1_000), ("b", 1)] {
        operator
            .post(ADJUSTMENTS, json!({ "user": user, "points": points, "reason": "r" }))
            .await
            .ok();
    }
    site.settle_on(12).await;
    assert_eq!(json!([site.total("a").await, site.points("a").await["level"]]), json!([1, 1]));
    assert_eq!(
        site.ledger("a").await[..2],
        ["2030-06-11 adjustment 2 -5000", "2030-06-10 adjustment 1 5000"]
    );

    let audit = operator.all(&format!("{ADJUSTMENTS}?user=a&limit=1")).await;
    assert_eq!((audit.len(), &audit[2], &first["created_by"]), (3, &first, &json!("operator")));
    assert_eq!(operator.all(ADJUSTMENTS).await.len(), 4);
    site.service()
        .delete(&format!("{ACTIONS}/{}", id(&first)))
        .await
        .refused(404, "action_not_found");
    for (body, status, code) in [
        (json!({ "user": "a", "points": 1, "reason": " " }), 422, "empty_text"),
        (json!({ "user": "a", "points": 0, "reason": "r" }), 422, "invalid_field"),
        (json!({ "user": "a", "points": i64::MIN, "reason": "r" }), 422, "invalid_field"),
        (
            json!({ "user": "a", "points": 1, "reason": "r", "day": "2030-06-13" }),
            422,
            "invalid_time",
        ),
        (json!({ "user": "nobody", "points": 1, "reason": "r" }), 404, "user_not_found"),
    ] {
        operator.post(ADJUSTMENTS, body).await.refused(status, code);
    }
}
