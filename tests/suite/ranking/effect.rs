use futures::future::join_all;
use jiff::SignedDuration;
use serde_json::{Value, json};

use super::*;
use crate::support::Reply;

const EFFECT: &str = "/v1/admin/sections/tea/effect";

/// A post's number, its place, seconds of dwell, and whether it was engaged with.
pub type Look = (usize, usize, u64, bool);

pub async fn receipt(reader: &Caller) -> Value {
    reader.get(&format!("{TEA}?limit=1")).await.ok()["receipt"].clone()
}

pub async fn report(
    reader: &Caller,
    receipt: &Value,
    looks: impl IntoIterator<Item = Look>,
) -> Reply {
    let items = Value::from_iter(looks.into_iter().map(|(post, place, seconds, engaged)| {
        json!({ "post_id": id_of(&post.to_string()), "place": place, "dwell_ms": 1_000 * seconds,
            "engaged": engaged })
    }));
    reader.post("/v1/impressions", json!({ "receipt": receipt, "items": items })).await
}

async fn days(site: &Site, count: usize) -> Vec<Value> {
    site.drain().await;
    site.operator().get(&format!("{EFFECT}?days={count}")).await.ok()["days"]
        .as_array()
        .unwrap()
        .clone()
}

#[tokio::test]
async fn a_days_figures_are_exact_however_reports_are_repeated_and_reordered() {
    let site = two_posts(Site::with(|options| options.faults = Some(2)).await).await;
    let before = site.operator().all(TEA).await;
    // Reader n sees n posts for 2 seconds each, and one more beyond the third page.
    join_all((1..=12).map(async |n| {
        let reader = site.user(&format!("reader{n}"));
        let receipt = receipt(&reader).await;
        let batch = |seconds| (1..=n).map(move |post| (post, post, seconds, post == 1));
        let reports = [2, 1, 2].map(|seconds| report(&reader, &receipt, batch(seconds)));
        join_all(reports).await.into_iter().for_each(|reply| assert_eq!(reply.status, 204));
        report(&reader, &receipt, [(99, 61, 9_999, true)]).await.ok();
    }))
    .await;
    let today = &days(&site, 1).await[0];
    assert_eq!((&today["day"], &today["readers"]), (&json!("2030-06-10"), &json!(12)));
    assert_eq!(today["posts_seen"]["value"], 7.5);
    // 1 to 12 have a variance of 13, and t is 2.201 at 11 degrees of freedom.
    assert_near(&today["posts_seen"]["high"], 7.5 + 2.201 * (13.0_f64 / 12.0).sqrt());
    assert_eq!(today["dwell_seconds"]["value"], 613.0);
    assert_eq!(today["engagements"], json!({ "value": 1.0, "low": 1.0, "high": 1.0 }));
    assert_eq!(today["engagement_rate"]["value"], 12.0 / 78.0);

    site.rank().await;
    let after = site.operator().all(TEA).await;
    assert_near(&after[0]["score"], before[0]["score"].as_f64().unwrap());
}

#[tokio::test]
async fn an_interval_holds_only_possible_values() {
    let site = two_posts(Site::start().await).await;
    let (keen, bored) = (site.user("keen"), site.user("bored"));
    report(&keen, &receipt(&keen).await, [(1, 1, 9, true)]).await.ok();
    report(&bored, &receipt(&bored).await, [(1, 1, 1, false)]).await.ok();
    let today = &days(&site, 1).await[0];
    assert_eq!(today["engagement_rate"], json!({ "value": 0.5, "low": 0.0, "high": 1.0 }));
    assert_eq!(today["dwell_seconds"]["low"], 0.0);
    assert_near(&today["dwell_seconds"]["high"], 5.0 + 12.7062 * 4.0);
}

#[tokio::test]
async fn a_report_belongs_to_the_day_of_its_page_in_the_sites_time_zone() {
    let site =
        two_posts(Site::with(|options| options.timezone = "Asia/Shanghai".into()).await).await;
    let reader = site.user("reader");
    let evening = receipt(&reader).await;
    site.set_clock("2030-06-10T16:01:00Z").await;
    report(&reader, &evening, [(1, 1, 5, false)]).await.ok();
    report(&reader, &receipt(&reader).await, [(1, 1, 7, false), (2, 2, 1, false)]).await.ok();
    let days = days(&site, 3).await;
    assert_eq!(column(&days, "/day"), json!(["2030-06-11", "2030-06-10", "2030-06-09"]));
    let alone = |value: f64| json!({ "value": value, "low": null, "high": null });
    assert_eq!(column(&days, "/dwell_seconds"), json!([alone(8.0), alone(5.0), null]));

    site.skip(SignedDuration::from_hours(24)).await;
    report(&reader, &evening, [(1, 1, 5, false)]).await.refused(422, "receipt_expired");
}

#[tokio::test]
async fn the_changes_that_reached_a_section_are_marked_on_their_days() {
    let site = two_posts(Site::start().await).await;
    let operator = site.operator();
    operator.post(DEFAULT, json!({ "like_weight": 2 })).await.ok();
    operator
        .post(RANKING, json!({ "like_weight": 3, "effect_at": "2030-06-11T01:00:00Z" }))
        .await
        .ok();
    operator.post(RANKING, json!({ "like_weight": 300 })).await.ok();
    site.set_clock("2030-06-12T12:00:00Z").await;
    operator.post(DEFAULT, json!({ "like_weight": 1 })).await.ok();
    let variants = json!({ "variants": [{ "name": "a" }, { "name": "b" }] });
    operator.post("/v1/admin/sections/tea/experiments", variants).await.ok();
    let marks = |day: &Value| {
        let marks = day["changes"].as_array().unwrap().iter();
        Value::from_iter(marks.map(|mark| json!([mark["kind"], mark["scope"], mark["number"]])))
    };
    assert_eq!(
        Value::from_iter(days(&site, 3).await.iter().map(marks)),
        json!([
            [["experiment_started", "tea", 1]],
            [["version", "tea", 1]],
            [["version", "@site", 1]]
        ])
    );
}

#[tokio::test]
async fn bad_reports_are_refused() {
    let site = two_posts(Site::start().await).await;
    let reader = site.user("reader");
    let (own, looks) =
        (receipt(&reader).await, |posts: std::ops::Range<usize>| posts.map(|n| (n, 1, 1, false)));
    assert_eq!(receipt(&site.anonymous).await, Value::Null);
    assert_eq!(report(&site.anonymous, &own, looks(0..1)).await.status, 401);
    report(&site.user("other"), &own, looks(0..1)).await.refused(422, "invalid_receipt");
    report(&reader, &own, looks(0..201)).await.refused(422, "invalid_impressions");
    let detail =
        report(&reader, &own, [(1, 0, 1, false)]).await.refused(422, "invalid_impressions");
    assert!(detail.starts_with("items[0].place"), "{detail}");
    for batch in 0..10 {
        report(&reader, &own, looks(200 * batch..200 * (batch + 1))).await.ok();
    }
    report(&reader, &own, looks(2_000..2_001)).await.refused(422, "too_many_impressions");
    assert_eq!(days(&site, 1).await[0]["posts_seen"]["value"], 2_000.0);
    site.operator().get(&format!("{EFFECT}?days=367")).await.refused(400, "invalid_query");
}
