use futures::{StreamExt, stream};
use jiff::SignedDuration;
use serde_json::json;

use super::{
    effect::{receipt, report},
    *,
};
use crate::{
    budgets::{regulars, round_trips, slow_site, within},
    support::TALLY_QUEUES,
};

/// A week of posts by authors whose IDs are as long as Cognito's.
fn week(posts: i64) -> impl Iterator<Item = Row<String>> {
    (0..posts).map(move |n| (format!("{n:036}"), n * 10_000 / posts, 1 + (n % 50) as i32, 1))
}

#[tokio::test]
async fn aggregation() {
    for posts in [0, 300, 5_000] {
        let site = Site::start().await;
        stock(&site, "tea", week(posts)).await;
        let meter = site.metered(site.rank()).await;
        let budget = 0.03 * posts as f64 + 10.0;
        within(&format!("ranking {posts} posts, read units"), &meter["read_units"], 1, budget);
        within(
            &format!("ranking {posts} posts, write units a list"),
            &meter["write_units"],
            2,
            40.0,
        );
    }
}

#[tokio::test]
async fn the_largest_snapshot() {
    let site = Site::start().await;
    stock(&site, "tea", (0..1_000).map(|n| (n, 100, 1, 0))).await;
    let meter = site.metered(site.rank()).await;
    within("1,000 posts on the floor, write units a list", &meter["write_units"], 2, 40.0);
}

#[tokio::test]
async fn an_anonymous_hot_page() {
    let site = Site::start().await;
    stock(&site, "tea", week(1_500)).await;
    site.rank().await;
    for list in [TEA, "/v1/feed"] {
        site.catch_up().await;
        let refresh = site.metered(site.anonymous.get(list)).await;
        within("anonymous hot page, read units", &refresh["read_units"], 1, 13.0);

        // The clock is put back, so that a slow machine does not age the cache.
        site.catch_up().await;
        let filled_at = site.now().await.to_string();
        site.anonymous.get(list).await.ok();
        site.rank().await;
        let hit = async {
            site.set_clock(&filled_at).await;
            assert_eq!(site.anonymous.get(list).await.ok()["items"].as_array().unwrap().len(), 20);
        };
        assert_eq!(site.metered(hit).await["dynamodb_calls"], 0, "a re-rank evicted a cache");
    }
}

#[tokio::test]
async fn a_signed_in_hot_page() {
    let site = slow_site().await;
    stock(&site, "tea", week(1_500)).await;
    let variants = json!({ "variants": [{ "name": "a" }, { "name": "b" }] });
    site.operator().post("/v1/admin/sections/tea/experiments", variants).await.ok();
    let reader = &regulars(&site, 1).await[0];
    reader.get(TEA).await.ok();
    let cold = async |_| {
        site.skip(SignedDuration::from_secs(5)).await;
        assert!(reader.get(TEA).await.ok()["variant"].is_string());
    };
    within("hot page, read units", &site.metered(cold(0)).await["read_units"], 1, 16.0);
    within("hot page, round trips", &round_trips(&site, "feed-read", cold).await, 1, 3.0);
}

#[tokio::test]
async fn a_crowd_reporting_impressions() {
    const CROWD: usize = 200;
    let site = two_posts(Site::with(|options| options.full_batches = TALLY_QUEUES).await).await;
    let crowd = regulars(&site, CROWD).await;
    let reporting = stream::iter(&crowd).for_each_concurrent(8, async |reader| {
        report(reader, &receipt(reader).await, (1..=20).map(|n| (n, n, 2, false))).await.ok();
    });
    let meter = site.metered(reporting).await;
    within("20 impressions, write units", &meter["write_units"], CROWD, 4.0);
    within("20 impressions, hottest key", &meter["hottest_key_write_units"], CROWD, 0.1);
}
