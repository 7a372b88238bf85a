use jiff::SignedDuration;
use serde_json::{Value, json};

use super::{
    effect::{receipt, report},
    *,
};
use crate::runner::call_as;

const EXPERIMENTS: &str = "/v1/admin/sections/tea/experiments";

fn comments_worth(weight: u32) -> Value {
    json!({ "days": 2,
        "variants": [{ "name": "control" }, { "name": "热议", "weights": { "comment_weight": weight } }] })
}

/// The variant that each of some readers is in, having checked that they see its list.
async fn variants(site: &Site, readers: usize) -> Vec<Value> {
    site.drain().await;
    let mut variants = Vec::new();
    for n in 0..readers {
        let page = site.user(&format!("reader{n}")).get(TEA).await.ok();
        let expected = if page["variant"] == "热议" { HEATED } else { CALM };
        assert_eq!(texts(page["items"].as_array().unwrap()), expected);
        variants.push(page["variant"].clone());
    }
    variants
}

async fn stored_lists(site: &Site, experiment: u32) -> Value {
    let key = json!({ ":pk": { "S": format!("hot#tea#{experiment}#热议") } });
    let query = json!({ "TableName": "ViewsTable", "KeyConditionExpression": "pk = :pk",
        "ExpressionAttributeValues": key, "Select": "COUNT" });
    call_as(site, "score-aggregate", "DynamoDB_20120810.Query", query).await.ok()["Count"].clone()
}

#[tokio::test]
async fn readers_keep_their_variant_and_its_lists_go_at_the_end() {
    let site = two_posts(Site::start().await).await;
    let operator = site.operator();
    for _repeat in 0..2 {
        assert_eq!(operator.post(EXPERIMENTS, comments_worth(6)).await.ok()["number"], 1);
    }
    operator.post(EXPERIMENTS, comments_worth(7)).await.refused(409, "experiment_unfinished");
    let first = variants(&site, 24).await;
    assert!(first.contains(&json!("control")) && first.contains(&json!("热议")));
    site.rank().await;
    assert_eq!(variants(&site, 24).await, first);
    assert_eq!(texts(&site.anonymous.all(TEA).await), CALM);
    assert_eq!(order(&site, "/v1/feed").await, CALM);
    // Each of the two rankings is stored whole, and again as its top alone.
    assert_eq!(stored_lists(&site, 1).await, 4);

    let page = operator.get(&format!("{TEA}?limit=1")).await.ok();
    assert_eq!(act(&operator, format!("{EXPERIMENTS}/1/stop")).await.ok()["status"], "ended");
    site.catch_up().await;
    assert_eq!(variants(&site, 4).await, [const { Value::Null }; 4]);
    assert_eq!(stored_lists(&site, 1).await, 0);
    let next = format!("{TEA}?cursor={}", page["next_cursor"].as_str().unwrap());
    operator.get(&next).await.refused(410, "cursor_expired");

    operator.post(EXPERIMENTS, comments_worth(6)).await.ok();
    assert_ne!(variants(&site, 24).await, first);
    site.skip(SignedDuration::from_hours(48)).await;
    assert_eq!(variants(&site, 4).await, [const { Value::Null }; 4]);
    act(&site.anonymous, "/_local/run/score-aggregate?only_due=true".into()).await.ok();
    assert_eq!(stored_lists(&site, 2).await, 0);
    assert_eq!(column(&operator.all(EXPERIMENTS).await, "/status"), json!(["ended", "ended"]));
}

#[tokio::test]
async fn each_variant_has_figures_with_intervals_in_which_a_reader_counts_once() {
    let site = two_posts(Site::start().await).await;
    site.operator().post(EXPERIMENTS, comments_worth(6)).await.ok();
    let variants = variants(&site, 40).await;
    // The first five readers of each variant see, over two days, 2 to 10 posts or 12 to 20.
    for _day in 0..2 {
        for (name, more) in [("control", 0), ("热议", 5)] {
            let members = (0..40).filter(|&n| variants[n] == name);
            for (n, posts) in members.zip(1..=5) {
                let reader = site.user(&format!("reader{n}"));
                let looks = (0..posts + more).map(|post| (post, 1, 1, false));
                report(&reader, &receipt(&reader).await, looks).await.ok();
            }
        }
        site.skip(SignedDuration::from_hours(24)).await;
    }
    site.drain().await;
    let report = site.operator().get(&format!("{EXPERIMENTS}/1")).await.ok();
    let results = report["results"].as_array().unwrap();
    assert_eq!(column(results, "/readers"), json!([5, 5]));
    assert_eq!(column(results, "/posts_seen/value"), json!([6.0, 16.0]));
    // Each mean has a variance of 2. t is 2.776 at 4 degrees of freedom, and 2.306 at 8.
    assert_near(&results[0]["posts_seen"]["low"], 6.0 - 2.776 * 2.0_f64.sqrt());
    assert_eq!(results[0]["difference"], Value::Null);
    assert_near(&results[1]["difference"]["posts_seen"]["low"], 10.0 - 2.306 * 2.0);
}

#[tokio::test]
async fn an_experiment_is_no_way_round_the_second_operator() {
    let site = two_posts(Site::start().await).await;
    let (operator, approve) = (site.operator(), format!("{EXPERIMENTS}/1/approve"));
    assert_eq!(
        operator.post(EXPERIMENTS, comments_worth(30)).await.ok()["status"],
        "needs_approval"
    );
    site.rank().await;
    assert_eq!(variants(&site, 4).await, [const { Value::Null }; 4]);
    act(&operator, approve.clone()).await.refused(403, "own_proposal");
    assert_eq!(act(&second_operator(&site), approve).await.ok()["status"], "running");
    assert!(variants(&site, 24).await.contains(&json!("热议")));
}

#[tokio::test]
async fn a_bad_experiment_is_refused() {
    let site = two_posts(Site::start().await).await;
    let (operator, a, b) = (site.operator(), json!({ "name": "a" }), json!({ "name": "b" }));
    for body in [
        json!({ "variants": [a] }),
        json!({ "variants": [a, a] }),
        json!({ "variants": [a, b], "days": 61 }),
    ] {
        operator.post(EXPERIMENTS, body).await.refused(422, "invalid_experiment");
    }
    let detail =
        operator.post(EXPERIMENTS, comments_worth(1_001)).await.refused(422, "invalid_weight");
    assert!(detail.starts_with("variants[1].weights.comment_weight"), "{detail}");
    operator
        .post("/v1/admin/sections/@site/experiments", comments_worth(6))
        .await
        .refused(422, "section_required");
    act(&operator, format!("{EXPERIMENTS}/1/stop")).await.refused(404, "experiment_not_found");
}
