//! DynamoDB units and round trips, which are the same on every machine.

use std::time::Duration;

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::support::{Caller, Site, TALLY_QUEUES};

#[track_caller]
pub fn within(what: &str, measured: &Value, per: usize, budget: f64) {
    let each = measured.as_f64().unwrap() / per as f64;
    println!("{what}: {each:.3} (budget {budget})");
    assert!(each > 0.0 && each <= budget, "{what}: {each} against a budget of {budget}");
}

/// Users whose first request of the day is behind them, on every function that they will call.
pub async fn regulars(site: &Site, count: usize) -> Vec<Caller> {
    let users: Vec<_> = (0..count).map(|n| site.user(&format!("regular{n}"))).collect();
    stream::iter(&users)
        .for_each_concurrent(8, async |user| drop(user.get("/v1/me").await.ok()))
        .await;
    users
}

pub fn slow(options: &mut teahouse_local::Options) {
    options.dynamodb_latency = Some(Duration::from_millis(60));
}

pub async fn slow_site() -> Site {
    Site::with(slow).await
}

/// A busy machine can only make calls side by side look like calls in turn, so the least of a few
/// tries is the true figure.
pub async fn round_trips(site: &Site, function: &str, request: impl AsyncFn(usize)) -> Value {
    let mut least = u64::MAX;
    for attempt in 0..3 {
        let meter = site.metered(request(attempt)).await;
        least = least.min(meter["functions"][function]["sequential_calls"].as_u64().unwrap());
    }
    least.into()
}

#[tokio::test]
async fn a_first_request_of_the_day() {
    let site = Site::start().await;
    let user = site.user("a");
    for day in ["2030-06-10T12:00:00Z", "2030-06-11T12:00:00Z"] {
        site.set_clock(day).await;
        within(
            "first request, write units",
            &site.metered(user.get("/v1/feed")).await["write_units"],
            1,
            4.0,
        );
        assert_eq!(site.metered(user.get("/v1/me")).await["write_units"], 0.0);
    }
}

#[tokio::test]
async fn accepting_a_write() {
    let site = slow_site().await;
    site.add_section("tea").await;
    let users = regulars(&site, 3).await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    let parent = site.user("other").comment(&post, None, "t").await;
    let (thread, like) =
        (format!("/v1/posts/{post}/comments"), format!("/v1/comments/{parent}/like"));

    let posting = async |n: usize| {
        users[n]
            .post_with_key("/v1/posts", "k", json!({ "section": "tea", "text": "t" }))
            .await
            .ok();
    };
    within("post, round trips", &round_trips(&site, "post-publish", posting).await, 1, 3.0);
    let replying = async |n: usize| {
        users[n]
            .post_with_key(&thread, "k", json!({ "text": "t", "parent_id": parent }))
            .await
            .ok();
    };
    within("reply, round trips", &round_trips(&site, "comment-submit", replying).await, 1, 3.0);
    let liking = async |n: usize| drop(users[n].put(&like).await.ok());
    within("like, round trips", &round_trips(&site, "social", liking).await, 1, 3.0);
    let liking_post = async |n: usize| users[n].like(&post).await;
    within("like on a post, round trips", &round_trips(&site, "social", liking_post).await, 1, 3.0);
    let following = async |n: usize| users[n].follow("author").await;
    within("follow, round trips", &round_trips(&site, "social", following).await, 1, 3.0);
}

/// `docs/scale.md` reckons one post's ceilings from how many transactions a full batch takes.
#[track_caller]
fn assert_transactions_per_batch(meter: &Value, events: usize, transactions: usize) {
    // Each one writes the post's counter once, for two units.
    let counter_writes = meter["write_units_by_kind"]["ViewsTable post"].as_f64().unwrap() / 2.0;
    assert_eq!(counter_writes, (events * transactions).div_ceil(96) as f64);
}

#[tokio::test]
async fn a_spike_on_one_post() {
    const CROWD: usize = 200;
    let site = Site::with(|options| options.full_batches = TALLY_QUEUES).await;
    site.add_section("news").await;
    let post = &site.user("author").write_in("news", "breaking").await;
    let crowd = regulars(&site, CROWD).await;
    let everyone = || stream::iter(&crowd);

    let likes = site.metered(everyone().for_each_concurrent(8, |user| user.like(post))).await;
    within("like, write units", &likes["write_units"], CROWD, 6.0);
    within("like, hottest key", &likes["hottest_key_write_units"], CROWD, 0.1);
    assert_transactions_per_batch(&likes, CROWD, 1);

    let commenting =
        everyone().for_each_concurrent(8, async |user| drop(user.comment(post, None, "t").await));
    let comments = site.metered(commenting).await;
    within("comment, write units", &comments["write_units"], CROWD, 12.0);
    assert_transactions_per_batch(&comments, CROWD, 2);

    let parents = crate::support::ids(
        &site.anonymous.all(&format!("/v1/posts/{post}/comments?limit=100")).await,
    );
    let replying = everyone().zip(stream::iter(parents.iter().cycle().skip(CROWD / 3)));
    let replying = replying.for_each_concurrent(8, async |(user, parent)| {
        drop(user.comment(post, Some(parent), "t").await)
    });
    let replies = site.metered(replying).await;
    within("reply, write units", &replies["write_units"], CROWD, 18.0);
    assert_transactions_per_batch(&replies, CROWD, 4);
    let counted = site.anonymous.read_post(post).await;
    assert_eq!(
        (&counted["like_count"], &counted["comment_count"]),
        (&json!(CROWD), &json!(2 * CROWD))
    );
}

#[tokio::test]
async fn settling() {
    let site = Site::start().await;
    let earners = regulars(&site, 160).await.len();
    site.drain().await;
    // Past the hour of the push, which counts too.
    site.set_clock("2030-06-11T09:10:00Z").await;
    within(
        "settling, write units",
        &site.metered(site.settle()).await["write_units"],
        earners,
        2.2,
    );
    site.set_clock("2030-06-15T00:10:00Z").await;
    assert_eq!(site.metered(site.settle()).await["write_units"], 0.0);
}
