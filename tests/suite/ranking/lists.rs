use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde_json::json;

use super::*;
use crate::support::ids;

#[tokio::test]
async fn the_floor_goes_to_an_authors_newest_post_and_never_adds() {
    let site = Site::start().await;
    let rows = [
        ("spammer/3", 1, 0, 0),
        ("spammer/2", 2, 0, 0),
        ("spammer/1", 3, 1, 0),
        ("noticed", 30, 2, 0),
        ("popular", 60, 1, 1),
        ("faded", 121, 0, 0),
        ("tomorrow", -60, 50, 0),
    ];
    stock(&site, "tea", rows).await;
    stock(&site, "city", [("spammer/elsewhere", 4, 0, 0)]).await;
    site.rank().await;
    let home = site.anonymous.all("/v1/feed").await;
    assert_eq!(texts(&home), ["popular", "spammer/3", "spammer/elsewhere", "noticed", "spammer/1"]);
    for (post, (base, minutes)) in home.iter().zip([(4, 60), (3, 1), (3, 4), (3, 30), (1, 3)]) {
        assert_near(&post["score"], f64::from(base) * 0.95_f64.powf(f64::from(minutes) / 60.0));
    }
}

#[tokio::test]
async fn a_flood_of_new_accounts_gets_five_places_in_twenty_until_others_run_out() {
    let site = Site::start().await;
    let flood = |name: &'static str| (0..30).map(move |n| (format!("{name}{n}"), n, 0, 0));
    let earned = (0..45).map(|n| (format!("earned{n}"), 200 + n, 1, 0));
    stock(&site, "tea", flood("new").chain(earned)).await;
    stock(&site, "city", flood("newer")).await;
    site.rank().await;
    for (list, length) in [(TEA, 75), ("/v1/feed", 105)] {
        let list = order(&site, list).await;
        assert_eq!(list.len(), length);
        let last_earned = list.iter().position(|text| text == "earned44").unwrap();
        let lifts = |run: &[String]| run.iter().filter(|text| text.starts_with("new")).count();
        assert_eq!(list[..=last_earned].windows(20).map(lifts).max(), Some(5), "{list:?}");
    }
}

#[tokio::test]
async fn new_posts_take_turns_on_the_first_page_of_a_busy_section() {
    let site = Site::start().await;
    let popular = (0..30).map(|n| (format!("popular{n}"), 300, 100 + n, 0));
    stock(&site, "tea", popular.chain((0..6).map(|n| (format!("new{n}"), n, 0, 0)))).await;
    let places = |list: &[String]| {
        Vec::from_iter((1..=20).filter(|place| list[place - 1].starts_with("new")))
    };
    let mut seen = BTreeSet::new();
    for _ in 0..3 {
        site.rank().await;
        let list = order(&site, TEA).await;
        assert_eq!((places(&list), list.len()), (vec![6, 13], 36));
        seen.extend([list[5].clone(), list[12].clone()]);
        site.skip(SignedDuration::from_mins(10)).await;
    }
    assert_eq!(seen.len(), 6);

    site.operator().post(RANKING, json!({ "new_post_places": 3 })).await.ok();
    assert_eq!(places(&order(&site, TEA).await), [5, 10, 15]);
}

#[tokio::test]
async fn the_home_list_compares_sections_at_one_time_and_by_their_own_weights() {
    let site = Site::start().await;
    stock(&site, "quiet", [("old", 1_500, 100, 0)]).await;
    stock(&site, "tea", [("recent", 180, 20, 0)]).await;
    site.rank().await;
    assert_eq!(order(&site, "/v1/feed").await, ["old", "recent"]);

    site.skip(SignedDuration::from_mins(20)).await;
    site.operator().post(RANKING, json!({ "section_weight": 2 })).await.ok();
    assert_eq!(order(&site, "/v1/feed").await, ["recent", "old"]);
    let home = site.operator().all("/v1/feed").await;
    assert_near(&home[0]["score"], 2.0 * 20.0 * 0.95_f64.powf(200.0 / 60.0));
    assert_near(&home[1]["score"], 100.0 * 0.95_f64.powf(1_520.0 / 60.0));
}

#[tokio::test]
async fn a_list_ends_at_a_thousand_and_suggests_the_liveliest_other_sections() {
    let site = Site::start().await;
    stock(&site, "tea", (0..2_600).map(|n| (n, 180, 1 + (n * 7) % 2_600, 0))).await;
    for (section, likes) in [("a", 1), ("b", 4), ("c", 0), ("d", 3), ("e", 2)] {
        stock(&site, section, [(section, 180, likes, 0)]).await;
    }
    site.rank().await;
    let list = site.anonymous.all(&format!("{TEA}?limit=100")).await;
    assert_eq!(column(&list, "/like_count"), json!(Vec::from_iter((1_601..=2_600).rev())));

    let suggested = async |list: &str| {
        column(site.anonymous.get(list).await.ok()["suggested_sections"].as_array().unwrap(), "/id")
    };
    assert_eq!(suggested(TEA).await, json!([]));
    assert_eq!(suggested("/v1/sections/b/posts").await, json!(["tea", "d", "e"]));
    assert_eq!(suggested("/v1/sections/c/posts?sort=new").await, json!(["tea", "b", "d"]));
}

#[tokio::test]
async fn pins_come_first_once_and_a_change_of_them_upsets_no_paging() {
    let site = Site::start().await;
    let (operator, pins) = (site.operator(), "/v1/admin/sections/tea/pins");
    site.add_section("tea").await;
    let rules = site.user("keeper").write_in("tea", "rules").await;
    site.skip(SignedDuration::from_hours(8 * 24)).await;
    let mut posts = Vec::new();
    for name in ["d", "c", "b", "a"] {
        posts.insert(0, site.user(name).write_in("tea", name).await);
    }
    site.rank().await;

    operator.put_json(pins, json!({ "posts": [rules, posts[2]] })).await.ok();
    let first = operator.get(&format!("{TEA}?limit=3")).await.ok();
    let items = first["items"].as_array().unwrap();
    assert_eq!(texts(items), ["rules", "c", "a"]);
    assert_eq!(column(items, "/pinned"), json!([true, true, false]));
    operator.put_json(pins, json!({ "posts": [posts[3], rules] })).await.ok();
    let cursor = first["next_cursor"].as_str().map(str::to_owned);
    assert_eq!(texts(&operator.rest(TEA, cursor).await), ["b", "d"]);
    assert_eq!(order(&site, TEA).await, ["d", "rules", "a", "b", "c"]);
    assert_eq!(ids(&operator.all("/v1/feed").await), posts);

    site.add_section("tea").await;
    site.user("d").delete(&format!("/v1/posts/{}", posts[3])).await.ok();
    operator.put_json("/v1/admin/sections/@site/pins", json!({ "posts": [posts[1]] })).await.ok();
    site.catch_up().await;
    assert_eq!(texts(&site.anonymous.all(TEA).await), ["rules", "a", "b", "c"]);
    assert_eq!(texts(&site.anonymous.all("/v1/feed").await), ["b", "a", "c"]);
    assert_eq!(operator.get(pins).await.ok(), json!({ "posts": [rules] }));

    site.add_section("city").await;
    let elsewhere = site.user("a").write_in("city", "t").await;
    site.drain().await;
    for (posts, cause) in [
        (vec![&rules, &rules], "posts[1]: is named twice"),
        (vec![&posts[3]], "posts[0]: is not a published post"),
        (vec![&elsewhere], "posts[0]: is in another section"),
        (vec![&rules; 6], "posts: has 6; the limit is 5"),
    ] {
        let reply = operator.put_json(pins, json!({ "posts": posts })).await;
        assert_eq!(reply.refused(422, "invalid_pins"), cause);
    }
}

#[tokio::test]
async fn a_cursor_never_reads_the_snapshot_that_took_its_place() {
    let site = two_posts(Site::start().await).await;
    let first = site.anonymous.get(&format!("{TEA}?limit=1")).await.ok();
    let next = format!("{TEA}?cursor={}", first["next_cursor"].as_str().unwrap());
    site.operator().post(RANKING, json!({ "comment_weight": 6 })).await.ok();
    for _ in 0..62 {
        site.rank().await;
    }
    site.catch_up().await;
    assert_eq!(site.anonymous.get(&next).await.ok()["items"][0]["text"], "argued");
    site.rank().await;
    site.catch_up().await;
    site.anonymous.get(&next).await.refused(410, "cursor_expired");
}

#[tokio::test]
async fn a_cached_hot_page_loses_a_deleted_post_within_the_allowance() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let post = site.user("author").write_in("tea", "t").await;
    site.rank().await;
    assert_eq!(site.anonymous.all(TEA).await.len(), 1);
    site.user("author").delete(&format!("/v1/posts/{post}")).await.ok();
    site.catch_up().await;
    assert!(site.anonymous.all(TEA).await.is_empty());
}

#[tokio::test]
async fn readers_of_one_cached_page_keep_their_own_likes_and_blocks() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let post = site.user("author").write_in("tea", "t").await;
    site.rank().await;
    let (fan, foe) = (site.user("fan"), site.user("foe"));
    assert_eq!(foe.all(TEA).await.len(), 1);
    fan.like(&post).await;
    foe.put("/v1/blocks/author").await.ok();
    assert_eq!(column(&fan.all(TEA).await, "/liked"), json!([true]));
    assert!(foe.all(TEA).await.is_empty());
    assert_eq!(column(&site.anonymous.all(TEA).await, "/liked"), json!([false]));
}
