use futures::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::*;

/// Returns the new version's status.
async fn change(site: &Site, path: &str, fields: Value) -> Value {
    site.operator().post(path, fields).await.ok()["status"].clone()
}

async fn weight(site: &Site, path: &str, name: &str) -> f64 {
    site.operator().get(path).await.ok()["weights"][name].as_f64().unwrap()
}

#[tokio::test]
async fn a_change_reranks_at_once_and_rolls_back_in_one_call() {
    let site = two_posts(Site::start().await).await;
    let (operator, rollback) = (site.operator(), format!("{RANKING}/rollback"));
    act(&operator, rollback.clone()).await.refused(409, "nothing_to_roll_back");
    change(&site, RANKING, json!({ "decay_base": 0.9, "note": "试一试" })).await;
    for _repeat in 0..2 {
        let version = operator.post(RANKING, json!({ "comment_weight": 6 })).await.ok();
        assert_eq!((&version["version"], &version["status"]), (&json!(2), &json!("active")));
    }
    assert_eq!(order(&site, TEA).await, HEATED);
    assert_eq!(order(&site, "/v1/feed").await, HEATED);
    assert_near(&operator.all(TEA).await[0]["score"], 12.0 * 0.9_f64.powi(3));

    act(&second_operator(&site), rollback.clone()).await.ok();
    assert_eq!(order(&site, TEA).await, CALM);
    assert_eq!(weight(&site, RANKING, "decay_base").await, 0.9);
    act(&operator, rollback.clone()).await.ok();
    assert_eq!(operator.get(RANKING).await.ok()["follows_default"], true);
    for _repeat in 0..2 {
        assert_eq!(act(&operator, format!("{RANKING}/2/restore")).await.ok()["version"], 5);
    }
    assert_eq!(order(&site, TEA).await, HEATED);

    let history = operator.all(&format!("{RANKING}/versions?limit=2")).await;
    assert_eq!(column(&history, "/restores"), json!([2, 0, 1, null, null]));
    assert_eq!(column(&history[..2], "/status"), json!(["active", "superseded"]));
    assert_eq!(
        (&history[2]["proposed"]["by"], &history[4]["note"]),
        (&json!("second"), &json!("试一试"))
    );
}

#[tokio::test]
async fn a_slip_of_thirty_for_three_waits_for_another_operator() {
    let site = two_posts(Site::start().await).await;
    let (operator, second) = (site.operator(), second_operator(&site));
    let slip = operator.post(RANKING, json!({ "comment_weight": 30 })).await.ok();
    assert_eq!(slip["status"], "needs_approval");
    assert_eq!(
        slip["leaps"],
        json!([{ "field": "comment_weight", "from": 3.0, "to": 30.0, "against": "now" }])
    );
    act(&operator, format!("{RANKING}/1/approve")).await.refused(403, "own_proposal");
    act(&operator, format!("{RANKING}/1/restore")).await.refused(409, "never_active");
    act(&second, format!("{RANKING}/9/approve")).await.refused(404, "version_not_found");
    change(&site, RANKING, json!({ "like_weight": 2 })).await;
    assert_eq!(order(&site, TEA).await, CALM);

    for _repeat in 0..2 {
        let approved = act(&second, format!("{RANKING}/1/approve")).await.ok();
        assert_eq!(
            (&approved["status"], &approved["approved"]["by"]),
            (&json!("active"), &json!("second"))
        );
    }
    assert_eq!(order(&site, TEA).await, HEATED);
    assert_eq!(weight(&site, RANKING, "like_weight").await, 2.0);
    assert_eq!(act(&operator, format!("{RANKING}/rollback")).await.ok()["status"], "active");
    assert_eq!(order(&site, TEA).await, CALM);
    assert_eq!(
        act(&operator, format!("{RANKING}/1/restore")).await.ok()["status"],
        "needs_approval"
    );

    assert_eq!(act(&operator, format!("{RANKING}/4/cancel")).await.ok()["status"], "cancelled");
    act(&second, format!("{RANKING}/4/approve")).await.refused(409, "not_waiting");
    act(&second, format!("{RANKING}/3/cancel")).await.refused(409, "not_waiting");
}

#[tokio::test]
async fn a_leap_is_beyond_a_factor_of_three_either_way_and_decay_goes_by_half_life() {
    let site = Site::start().await;
    let cases = [
        ("comment_weight", [(9.0, false), (9.1, true), (1.0, false), (0.99, true), (0.0, true)]),
        // A third of the half-life is 0.8574, and three times it is 0.9830.
        ("decay_base", [(0.86, false), (0.85, true), (0.98, false), (0.99, true), (1.0, true)]),
        ("new_post_floor", [(3.0, false), (9.0, false), (10.0, true), (0.5, true), (0.0, true)]),
    ];
    for (field, values) in cases {
        for (index, (value, is_leap)) in values.into_iter().enumerate() {
            site.add_section(&format!("{field}{index}")).await;
            let path = format!("/v1/admin/sections/{field}{index}/ranking");
            let status = change(&site, &path, json!({ field: value })).await;
            assert_eq!(
                status,
                if is_leap { "needs_approval" } else { "active" },
                "{field} {value}"
            );
        }
    }
}

#[tokio::test]
async fn a_leap_cannot_be_taken_in_small_steps_within_a_day() {
    let site = two_posts(Site::start().await).await;
    let backdated = json!({ "comment_weight": 9, "effect_at": "2030-01-01T00:00:00Z" });
    assert_eq!(change(&site, DEFAULT, backdated).await, "active");
    site.skip(SignedDuration::from_hours(23)).await;
    for path in [DEFAULT, RANKING] {
        let version = site.operator().post(path, json!({ "comment_weight": 27 })).await.ok();
        assert_eq!(column(version["leaps"].as_array().unwrap(), "/against"), json!(["day_ago"]));
    }
    site.skip(SignedDuration::from_hours(2)).await;
    assert_eq!(change(&site, RANKING, json!({ "comment_weight": 26 })).await, "active");
}

#[tokio::test]
async fn a_change_is_tried_on_one_section_and_then_promoted() {
    let site = two_posts(Site::start().await).await;
    stock(&site, "city", [("liked/2", 180, 10, 0), ("argued/2", 180, 0, 2)]).await;
    let (operator, city) = (site.operator(), "/v1/sections/city/posts");
    site.rank().await;
    change(&site, RANKING, json!({ "comment_weight": 6, "section_weight": 2 })).await;
    assert_eq!(order(&site, city).await, ["liked/2", "argued/2"]);
    let promoted = act(&operator, format!("{RANKING}/promote")).await.ok();
    assert_eq!(
        (&promoted["scope"], &promoted["weights"]["section_weight"]),
        (&json!("@site"), &json!(1.0))
    );
    assert_eq!(order(&site, city).await, ["argued/2", "liked/2"]);

    act(&operator, format!("{DEFAULT}/rollback")).await.ok();
    assert_eq!(order(&site, "/v1/feed").await, ["argued", "liked", "liked/2", "argued/2"]);
    assert_eq!(operator.delete(RANKING).await.ok()["weights"], Value::Null);
    assert_eq!(order(&site, TEA).await, CALM);
    act(&operator, format!("{DEFAULT}/promote")).await.refused(422, "section_required");
}

#[tokio::test]
async fn a_scheduled_change_undoes_nothing_that_came_between_and_can_be_cancelled() {
    let site = two_posts(Site::start().await).await;
    change(
        &site,
        RANKING,
        json!({ "comment_weight": 6, "effect_at": "2030-06-11T08:00:00+08:00" }),
    )
    .await;
    change(&site, RANKING, json!({ "decay_base": 0.9, "effect_at": "2030-06-10T18:00:00Z" })).await;
    change(&site, RANKING, json!({ "like_weight": 0.5 })).await;
    act(&site.operator(), format!("{RANKING}/2/cancel")).await.ok();
    site.set_clock("2030-06-11T00:00:01Z").await;
    let state = site.operator().get(RANKING).await.ok();
    assert_eq!((&state["active"]["version"], &state["waiting"]), (&json!(1), &json!([])));
    let weights =
        ["like_weight", "comment_weight", "decay_base"].map(|name| &state["weights"][name]);
    assert_eq!(weights, [0.5, 6.0, 0.95]);
}

#[tokio::test]
async fn changes_made_at_once_all_take_effect_under_faults() {
    let site = two_posts(Site::with(|options| options.faults = Some(4)).await).await;
    let fields = [
        ("like_weight", 2.0),
        ("comment_weight", 8.0),
        ("decay_base", 0.9),
        ("section_weight", 3.0),
    ];
    join_all(fields.map(|(name, value)| change(&site, RANKING, json!({ name: value })))).await;
    site.drain().await;
    let history = site.operator().all(&format!("{RANKING}/versions")).await;
    assert_eq!(column(&history, "/version"), json!([4, 3, 2, 1]));
    for list in [TEA, "/v1/feed"] {
        let list = site.operator().all(list).await;
        assert_near(&list[0]["score"], 20.0 * 0.9_f64.powi(3) * 3.0);
        assert_near(&list[1]["score"], 16.0 * 0.9_f64.powi(3) * 3.0);
    }
}

#[tokio::test]
async fn a_bad_change_names_its_field_and_stores_nothing() {
    let site = two_posts(Site::start().await).await;
    let operator = site.operator();
    for (field, value, status, code) in [
        ("like_weight", json!(-1), 422, "invalid_weight"),
        ("comment_weight", json!(1e300), 422, "invalid_weight"),
        ("decay_base", json!(0), 422, "invalid_weight"),
        ("decay_base", json!(1.01), 422, "invalid_weight"),
        ("new_post_floor", json!(101), 422, "invalid_weight"),
        ("new_post_places", json!(6), 422, "invalid_weight"),
        ("effect_at", json!("2032-01-01T00:00:00Z"), 422, "invalid_time"),
        ("effect_at", json!("2030-06-11 08:00"), 422, "invalid_field"),
        ("note", json!("长".repeat(301)), 422, "text_too_long"),
        ("like_weight", json!("2"), 422, "invalid_field"),
        ("view_weight", json!(1), 422, "invalid_field"),
    ] {
        let detail = operator.post(RANKING, json!({ field: value })).await.refused(status, code);
        assert!(detail.contains(field), "{detail}");
    }
    let fine = json!({ "like_weight": 2 });
    operator
        .post("/v1/admin/sections/none/ranking", fine.clone())
        .await
        .refused(404, "section_not_found");
    for role in ["moderator", "service"] {
        assert_eq!(site.with_roles("a", &[role]).post(RANKING, fine.clone()).await.status, 403);
    }
    assert!(operator.all(&format!("{RANKING}/versions")).await.is_empty());

    for weight in 10..30 {
        change(&site, RANKING, json!({ "like_weight": weight })).await;
    }
    operator.post(RANKING, json!({ "like_weight": 30 })).await.refused(409, "too_many_waiting");
    assert_eq!(change(&site, RANKING, fine).await, "active");
}
