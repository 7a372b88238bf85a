use jiff::SignedDuration;
use serde_json::json;
use teahouse_domain::days;

use crate::{
    budgets::regulars,
    support::{Site, audience, ids, inbox_writes},
};

const MINUTE: SignedDuration = SignedDuration::from_mins(1);

#[tokio::test]
async fn a_timeline_has_own_and_followed_posts_newest_first() {
    let site = Site::start().await;
    let (reader, author) = (site.user("reader"), site.user("author"));
    let earlier = author.write("before the follow").await;
    site.drain().await;
    reader.follow("author").await;
    let own = reader.write("mine").await;
    site.user("stranger").write("not followed").await;
    let later = author.write("after the follow").await;
    site.drain().await;
    let (found, last) = reader.timeline("limit=2").await;
    assert_eq!(found, [later, own.clone(), earlier]);
    assert_eq!((&last["truncated"], &last["rebuilding"]), (&json!(false), &json!(false)));

    reader.unfollow("author").await;
    assert_eq!(ids(&reader.all("/v1/timeline").await), [own]);
}

#[tokio::test]
async fn crossing_the_threshold_either_way_loses_and_repeats_nothing() {
    let site = Site::start().await;
    site.set_timeline(json!({ "push_max_followers": 2 })).await;
    let (fans, author) = (regulars(&site, 3).await, site.user("author"));
    // A page that the inbox and the pull list can fill consults nothing else.
    let newest = async |fan: usize, count: usize| {
        let page = fans[fan].get(&format!("/v1/timeline?limit={count}")).await.ok();
        ids(page["items"].as_array().unwrap())
    };
    // An older post of the fan's own fills it if one of the author's is missing.
    let site_start = site.now().await;
    let own = site.import_posts([0, 2].map(|n| (format!("regular{n}"), site_start))).await;
    let mut posts = vec![own[0].clone()];
    let mut post = async |expected_writes: f64| {
        let meter = site.metered(async { posts.insert(0, author.write("t").await) }).await;
        assert_eq!(inbox_writes(&meter), expected_writes);
        site.catch_up().await;
        assert_eq!(newest(0, posts.len() - 1).await, posts[..posts.len() - 1]);
        assert_eq!(fans[0].timeline("limit=2").await.0, posts);
        posts.clone()
    };
    fans[0].follow("author").await;
    fans[1].follow("author").await;
    post(2.0).await;
    fans[2].follow("author").await;
    post(0.0).await;
    fans[1].unfollow("author").await;
    post(2.0).await;
    site.set_timeline(json!({ "push_max_followers": 0 })).await;
    post(0.0).await;
    site.set_timeline(json!({ "push_max_followers": 1_000_000 })).await;
    let posts = post(2.0).await;
    assert_eq!(newest(2, 5).await, posts[..5]);
}

#[tokio::test]
async fn an_author_who_is_pushed_again_leaves_pull_lists_with_the_last_unpushed_post() {
    let site = Site::start().await;
    site.set_timeline(json!({ "push_max_followers": 0, "inactive_days": 365 })).await;
    let reader = site.user("reader");
    site.follow_a_crowd("reader").await;
    reader.follow("author").await;
    let unpushed = site.user("author").write("t").await;
    site.drain().await;
    site.set_timeline(json!({ "push_max_followers": 500 })).await;
    let mut calls = Vec::new();
    for (wait, expected) in [(89, vec![unpushed]), (3, vec![])] {
        site.drain().await;
        site.skip(days(wait)).await;
        reader.get("/v1/me").await.ok();
        site.drain().await;
        assert_eq!(reader.timeline("").await.0, expected);
        site.catch_up().await;
        calls.push(site.metered(reader.get("/v1/timeline")).await["dynamodb_calls"].clone());
    }
    // The account, the site's state, the exclusions, the pull list, the inbox, the own outbox, the
    // follows and the allowed hosts: no other outbox.
    assert_eq!(calls[1], 8);
    assert!(calls[0].as_u64().unwrap() < 20, "the silent accounts are still pulled");
}

#[tokio::test]
async fn every_follower_of_a_large_audience_is_written_to_once() {
    let site = Site::start().await;
    // Each size is at the edge of a page or of a stride.
    let sizes = [250, 251, 5_001];
    let authors = sizes.map(|size| size.to_string());
    site.preload_follows(
        10_000,
        authors.iter().zip(sizes).flat_map(|(name, size)| audience(name, size)),
    )
    .await;
    for (author, size) in authors.iter().zip(sizes) {
        let meter = site.metered(site.user(author).write("t")).await;
        assert_eq!(inbox_writes(&meter), size as f64);
        assert!(meter["hottest_key_write_units"].as_f64().unwrap() < 10.0);
    }
}

#[tokio::test]
async fn a_large_audience_is_delivered_to_and_listed_in_pages_under_faults() {
    const FANS: usize = 620;
    let site = Site::with(|options| options.faults = Some(7)).await;
    site.preload_follows(FANS, audience("star", FANS)).await;
    assert!(inbox_writes(&site.metered(site.user("star").write("pushed")).await) >= FANS as f64);
    let listing = site.metered(site.set_timeline(json!({ "push_max_followers": 500 }))).await;
    assert!(listing["write_units_by_kind"]["ViewsTable pull"].as_f64().unwrap() >= FANS as f64);
    assert_eq!(inbox_writes(&site.metered(site.user("star").write("pulled")).await), 0.0);

    // A poll stays above the inbox's floor, so it cannot fall back on the follows.
    for fan in (0..FANS).step_by(7).map(|n| site.user(&format!("fan{n}"))) {
        let page = fan.get("/v1/timeline?since=2030-06-10T00:00:00Z").await.ok();
        let texts: Vec<_> =
            page["items"].as_array().unwrap().iter().map(|it| &it["text"]).collect();
        assert_eq!(texts, ["pulled", "pushed"]);
    }
}

#[tokio::test]
async fn absent_readers_get_no_writes_and_are_served_at_once_on_return() {
    let site = Site::start().await;
    let (away, never, author) = (site.user("away"), site.user("never"), site.user("author"));
    away.follow("author").await;
    site.import_follows([("never", "author")]).await;
    let mut posts = Vec::new();
    for (wait, writes) in [(0, 1.0), (30, 1.0), (1, 0.0)] {
        site.drain().await;
        site.skip(days(wait)).await;
        let meter = site.metered(async { posts.insert(0, author.write("t").await) }).await;
        assert_eq!(inbox_writes(&meter), writes);
    }
    for (reader, missed) in [(away, 1.0), (never, 3.0)] {
        let returning = site.metered(async {
            let page = reader.get("/v1/timeline").await.ok();
            assert_eq!(page["rebuilding"], true);
            assert_eq!(ids(page["items"].as_array().unwrap()), posts);
        });
        assert_eq!(inbox_writes(&returning.await), missed);
        let (found, last) = reader.timeline("").await;
        assert_eq!((found, &last["rebuilding"]), (posts.clone(), &json!(false)));
    }
}

#[tokio::test]
async fn absence_is_judged_by_the_strictest_setting_during_it() {
    let site = Site::start().await;
    let reader = site.user("reader");
    site.follow_a_crowd("reader").await;
    reader.follow("author").await;
    site.set_timeline(json!({ "inactive_days": 2 })).await;
    site.drain().await;
    site.skip(days(5)).await;
    let missed = site.user("author").write("t").await;
    site.drain().await;
    site.set_timeline(json!({ "inactive_days": 30 })).await;
    assert_eq!(reader.timeline("").await.1["rebuilding"], true);
    site.drain().await;
    assert_eq!(reader.timeline("").await.0, [missed]);
}

#[tokio::test]
async fn a_rebuild_restores_the_newest_thousand_over_several_pages_of_follows() {
    let site = Site::start().await;
    let now = site.now().await;
    let authors = ["A first", "z last"];
    site.import_follows((0..520).map(|n| ("reader", format!("silent{n}")))).await;
    site.import_follows(authors.map(|author| ("reader", author))).await;
    let posts =
        site.import_posts((0..1_010).map(|n| (authors[n as usize % 2], now - MINUTE * n))).await;
    let reader = site.user("reader");
    assert_eq!(inbox_writes(&site.metered(reader.get("/v1/me")).await), 1_000.0);
    let (found, last) = reader.timeline("limit=100").await;
    assert_eq!(found, posts[..1_000]);
    assert_eq!(last["truncated"], true);
    assert_eq!(last["complete_since"], json!(now - MINUTE * 999));
}

#[tokio::test]
async fn a_follow_brings_in_two_hundred_posts_and_the_rest_is_pulled_or_truncated() {
    let site = Site::start().await;
    let readers = regulars(&site, 2).await;
    site.follow_a_crowd("regular1").await;
    // All at one time, so that only their IDs order them.
    let now = site.now().await;
    let mut posts = site.import_posts((0..210).map(|_| ("author", now))).await;
    posts.sort_by(|a, b| b.cmp(a));
    for (reader, reach) in readers.iter().zip([210, 200]) {
        assert_eq!(inbox_writes(&site.metered(reader.follow("author")).await), 200.0);
        let (found, last) = reader.timeline("limit=33").await;
        assert_eq!((&found[..], &last["truncated"]), (&posts[..reach], &json!(reach < 210)));
    }
    readers[0].unfollow("author").await;
    assert_eq!(inbox_writes(&site.metered(readers[0].follow("author")).await), 0.0);
}

#[tokio::test]
async fn entries_expire_after_ninety_days_and_outboxes_keep_everything() {
    let site = Site::start().await;
    site.set_timeline(json!({ "inactive_days": 365 })).await;
    let (few, many, author) = (site.user("few"), site.user("many"), site.user("author"));
    site.import_follows((0..199).flat_map(|n| ["few", "many"].map(|who| (who, format!("s{n}")))))
        .await;
    many.follow("one too many").await;
    few.follow("author").await;
    many.follow("author").await;
    let old = author.write("t").await;
    site.drain().await;
    site.skip(days(92)).await;
    let both = [author.write("t").await, old];
    site.drain().await;

    let (found, last) = few.timeline("limit=1").await;
    assert_eq!((&found[..], &last["truncated"]), (&both[..], &json!(false)));
    let (found, last) = many.timeline("limit=1").await;
    assert_eq!((&found[..], &last["truncated"]), (&both[..1], &json!(true)));
    assert_eq!(ids(&site.anonymous.all("/v1/users/author/posts").await), both);

    // Setting the clock back shows that the entry itself had gone.
    site.drain().await;
    site.skip(days(-91)).await;
    assert_eq!(inbox_writes(&site.metered(many.get("/v1/me")).await), 1.0);
}

#[tokio::test]
async fn a_page_is_filled_past_a_long_run_of_hidden_entries() {
    let site = Site::start().await;
    let reader = &regulars(&site, 1).await[0];
    reader.follow("loud").await;
    reader.follow("quiet").await;
    let now = site.now().await;
    let wanted = site.import_posts([("quiet", now - days(1))]).await;
    site.import_posts((0..300).map(|n| ("loud", now - MINUTE * n))).await;
    site.drain().await;
    reader.put("/v1/mutes/loud").await.ok();
    let page = reader.get("/v1/timeline").await.ok();
    assert_eq!(
        (ids(page["items"].as_array().unwrap()), &page["next_cursor"]),
        (wanted, &json!(null))
    );
}

#[tokio::test]
async fn one_of_many_pulled_authors_can_fill_the_largest_page() {
    let site = Site::start().await;
    site.set_timeline(json!({ "push_max_followers": 0 })).await;
    let (reader, now) = (&regulars(&site, 1).await[0], site.now().await);
    site.import_follows((0..10).map(|n| ("regular0", n))).await;
    let posts = site.import_posts((0..101).map(|n| (7, now - MINUTE * n))).await;
    site.drain().await;
    let page = reader.get("/v1/timeline?limit=100").await.ok();
    assert_eq!(ids(page["items"].as_array().unwrap()), posts[..100]);
}

#[tokio::test]
async fn a_cursor_holds_while_posts_come_and_go_and_authors_change_sides() {
    let site = Site::start().await;
    let (reader, author) = (site.user("reader"), site.user("author"));
    reader.follow("author").await;
    let now = site.now().await;
    let mut posts = site.import_posts((1..=6).map(|n| ("author", now - MINUTE * n))).await;
    site.drain().await;
    let first = reader.get("/v1/timeline?limit=2").await.ok();
    let cursor = first["next_cursor"].as_str().map(str::to_owned);

    site.set_timeline(json!({ "push_max_followers": 0 })).await;
    author.write("newer").await;
    for gone in [posts.remove(3), posts.remove(1)] {
        author.delete(&format!("/v1/posts/{gone}")).await.ok();
    }
    site.drain().await;
    assert_eq!(ids(&reader.rest("/v1/timeline?limit=2", cursor.clone()).await), posts[1..]);
    author
        .get(&format!("/v1/timeline?cursor={}", cursor.unwrap()))
        .await
        .refused(400, "invalid_cursor");
}

#[tokio::test]
async fn only_operators_change_the_settings_and_only_to_valid_values() {
    let site = Site::start().await;
    let (path, operator) = ("/v1/admin/timeline", site.operator());
    site.service().put_json(path, json!({})).await.refused(403, "role_required");
    site.user("a").get(path).await.refused(403, "role_required");
    for (field, value) in
        [("inactive_days", 0), ("inactive_days", 3_651), ("push_max_followers", -1), ("push", 1)]
    {
        let detail =
            operator.put_json(path, json!({ field: value })).await.refused(422, "invalid_field");
        assert!(detail.contains(field), "{detail}");
    }
    assert_eq!(
        operator.get(path).await.ok(),
        json!({ "push_max_followers": 500, "inactive_days": 30 })
    );
    site.set_timeline(json!({ "push_max_followers": u64::MAX })).await;
    let both = operator.put_json(path, json!({ "inactive_days": 7 })).await.ok();
    assert_eq!(both, json!({ "push_max_followers": u64::MAX, "inactive_days": 7 }));
    site.drain().await;
}
