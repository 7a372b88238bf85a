//! What publishing and reading a timeline cost.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::{
    budgets::{regulars, round_trips, slow_site, within},
    support::{Site, inbox_writes},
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
    regulars(&site, 300).await;
    let audience =
        |author: &'static str, size| (0..size).map(move |n| (format!("regular{n}"), author));
    let audiences = [audience("pushed", 500), audience("pulled", 501), audience("star", 1_100)];
    site.import_follows(audiences.into_iter().flatten()).await;

    let pushed = publishing(&site, "pushed").await;
    assert_eq!(inbox_writes(&pushed), 300.0);
    within("pushed post, write units", &pushed["write_units"], 1, 14.0 + 300.0);
    let (pulled, star) = (publishing(&site, "pulled").await, publishing(&site, "star").await);
    within("pulled post, write units", &pulled["write_units"], 1, 14.0);
    for unit in ["write_units", "read_units", "dynamodb_calls"] {
        assert_eq!(pulled[unit], star[unit], "{unit}");
    }
    site.set_timeline(json!({ "push_max_followers": 0 })).await;
    within("first post in pure pull", &publishing(&site, "new").await["write_units"], 1, 14.0);
}

/// The reader follows `ordinary` accounts and `pulled` ones, each with one post.
async fn furnish(site: &Site, reader: &str, ordinary: usize, pulled: usize) {
    site.set_timeline(json!({ "push_max_followers": 1 })).await;
    site.user(reader).get("/v1/me").await.ok();
    let authors: Vec<_> = (0..ordinary + pulled).map(|n| format!("{reader}'s {n}")).collect();
    site.import_follows(authors.iter().map(|author| (reader, author))).await;
    site.import_follows(authors[..pulled].iter().map(|author| ("another", author))).await;
    let now = site.now().await;
    let posts = authors.iter().cycle().zip(0..(ordinary + pulled).max(30) as i64);
    site.import_posts(posts.map(|(author, n)| (author, now - SignedDuration::from_mins(n)))).await;
    site.catch_up().await;
}

#[tokio::test]
async fn a_page_with_nothing_cached() {
    let site = Site::start().await;
    for (reader, ordinary, pulled) in [("few", 10, 0), ("many", 400, 0), ("fan", 30, 200)] {
        furnish(&site, reader, ordinary, pulled).await;
        let caller = site.user(reader);
        let page =
            async || assert_eq!(caller.get("/v1/timeline").await.ok()["items"][19]["text"], "t");
        let cold = site.metered(page()).await;
        within(
            &format!("page of `{reader}`, read units"),
            &cold["read_units"],
            1,
            65.0 + 0.5 * pulled as f64,
        );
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
        within(&format!("{sort} feed, read units"), &meter["read_units"], 1, 65.0);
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
    assert_eq!((cold - warm, stale), (40, cold));
}

#[tokio::test]
async fn a_page_takes_four_round_trips_shares_included() {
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
