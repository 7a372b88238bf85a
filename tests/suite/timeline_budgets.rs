//! What publishing and reading a timeline cost.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::{
    budgets::{regulars, round_trips, slow_site, within},
    support::{Site, audience, inbox_writes},
};

async fn publishing(site: &Site, author: &str) -> Value {
    let author = site.user(author);
    author.get("/v1/me").await.ok();
    site.metered(author.write_in("tea", "t")).await
}

#[tokio::test]
async fn publishing_a_post() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let audiences = [audience("pushed", 500), audience("pulled", 501), audience("star", 5_000)];
    site.preload_follows(500, audiences.into_iter().flatten()).await;

    let pushed = publishing(&site, "pushed").await;
    assert_eq!(inbox_writes(&pushed), 500.0);
    within("pushed post, write units", &pushed["write_units"], 1, 14.0 + 500.0);
    let (pulled, star) = (publishing(&site, "pulled").await, publishing(&site, "star").await);
    within("pulled post, write units", &pulled["write_units"], 1, 14.0);
    for unit in ["write_units", "read_units", "dynamodb_calls"] {
        assert_eq!(pulled[unit], star[unit], "{unit}");
    }

    let site = Site::start().await;
    site.add_section("tea").await;
    site.set_timeline(json!({ "push_max_followers": 0 })).await;
    within("first post in pure pull", &publishing(&site, "new").await["write_units"], 1, 14.0);
}

/// The reader follows `ordinary` accounts and `pulled` ones. There are 30 posts, by as many
/// authors as can be, and one more for each pulled account.
async fn furnish(site: &Site, reader: &str, ordinary: usize, pulled: usize) {
    let authors: Vec<_> = (0..ordinary + pulled).map(|n| format!("author{n}")).collect();
    let own = authors.iter().map(|author| (reader.to_owned(), author.clone()));
    let others = authors[..pulled].iter().map(|author| ("another".to_owned(), author.clone()));
    site.preload_follows(1, own.chain(others)).await;
    let now = site.now().await;
    let posts = authors.iter().cycle().zip(0..30 + pulled as i64);
    site.import_posts(posts.map(|(author, n)| (author, now - SignedDuration::from_mins(n)))).await;
    site.catch_up().await;
}

#[tokio::test]
async fn a_page_with_nothing_cached() {
    for (ordinary, pulled) in [(10, 0), (10_000, 0), (30, 200)] {
        let site = Site::start().await;
        furnish(&site, "reader", ordinary, pulled).await;
        let reader = site.user("reader");
        let page =
            async { assert_eq!(reader.get("/v1/timeline").await.ok()["items"][19]["text"], "t") };
        let what = format!("page of {ordinary} ordinary and {pulled} pulled, read units");
        within(&what, &site.metered(page).await["read_units"], 1, 18.0 + 0.5 * pulled as f64);
    }
}

#[tokio::test]
async fn a_page_of_the_feed() {
    let site = Site::start().await;
    site.add_section("tea").await;
    for author in regulars(&site, 21).await {
        author.write_in("tea", "t").await;
    }
    site.rank().await;
    for sort in ["new", "hot"] {
        let meter = site.metered(site.user("regular0").get(&format!("/v1/feed?sort={sort}"))).await;
        within(&format!("{sort} feed, read units"), &meter["read_units"], 1, 16.0);
    }
}

#[tokio::test]
async fn pulled_accounts_come_from_a_cache_until_it_is_too_old() {
    let site = Site::start().await;
    furnish(&site, "fan", 0, 40).await;
    let (reader, start) = (site.user("fan"), site.now().await);
    // The clock is put back before each read, so that the machine's speed plays no part.
    let calls_at = async |seconds: i64| {
        site.set_clock(&(start + SignedDuration::from_secs(seconds)).to_string()).await;
        site.metered(reader.get("/v1/timeline")).await["dynamodb_calls"].as_u64().unwrap()
    };
    calls_at(0).await;
    let (cold, warm, stale) = (calls_at(60).await, calls_at(60).await, calls_at(120).await);
    // The forty outboxes, and the hosts whose pictures are shown.
    assert_eq!((cold - warm, stale), (40 + 1, cold));
}

#[tokio::test]
async fn a_page_takes_three_round_trips_however_many_accounts_are_followed_or_muted() {
    let site = slow_site().await;
    furnish(&site, "reader", 30, 0).await;
    let reader = site.user("reader");
    for other in ["a", "b", "c"] {
        reader.put(&format!("/v1/mutes/{other}")).await.ok();
    }
    let reading = async |_| {
        site.catch_up().await;
        assert_eq!(reader.get("/v1/timeline").await.ok()["items"][19]["text"], "t");
    };
    within("page, round trips", &round_trips(&site, "feed-read", reading).await, 1, 3.0);
}

#[tokio::test]
async fn a_page_with_shares_and_pulled_accounts_takes_four_round_trips() {
    let site = slow_site().await;
    furnish(&site, "reader", 2, 2).await;
    let reader = site.user("reader");
    let original = site.user("stranger").write("t").await;
    site.drain().await;
    let sharing =
        async |_| drop(reader.post("/v1/posts", json!({ "share_of": original })).await.ok());
    within("share, round trips", &round_trips(&site, "post-publish", sharing).await, 1, 3.0);
    let reading = async |_| {
        site.catch_up().await;
        assert_eq!(reader.get("/v1/timeline").await.ok()["items"][0]["shared"]["id"], original);
    };
    within("page, round trips", &round_trips(&site, "feed-read", reading).await, 1, 4.0);
}

#[tokio::test]
async fn hovering_at_the_threshold_rewrites_no_pull_list() {
    let site = Site::start().await;
    site.set_timeline(json!({ "push_max_followers": 9 })).await;
    let fans = regulars(&site, 10).await;
    for fan in &fans {
        fan.follow("author").await;
    }
    let toggling = site.metered(async {
        fans[0].unfollow("author").await;
        site.drain().await;
        fans[0].follow("author").await;
    });
    assert_eq!(toggling.await["write_units_by_kind"]["ViewsTable pull"], 2.0);
}
