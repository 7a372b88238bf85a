use serde_json::{Value, json};

use crate::support::{Site, TALLY_QUEUES, ids, texts};

fn post(name: &str, section: &str, created_at: &str) -> Value {
    json!({ "type": "post", "external_id": name, "author": "a", "section": section, "text": name,
        "created_at": created_at })
}

fn likes(name: &str, count: usize) -> impl Iterator<Item = Value> + use<> {
    let name = name.to_owned();
    (0..count).map(move |n| {
        json!({ "type": "like", "user": format!("fan{n}"), "on": { "post": name }, "created_at": "2030-06-10T12:00:00Z" })
    })
}

#[tokio::test]
async fn hot_lists_follow_the_formula_by_original_time() {
    let site = Site::start().await;
    site.add_section("tea").await;
    site.add_section("city").await;
    let posts = [
        post("liked", "tea", "2030-06-10T02:00:00Z"),
        post("discussed", "city", "2030-06-10T07:00:00Z"),
        post("fresh", "tea", "2030-06-10T11:00:00Z"),
        post("ignored", "tea", "2030-06-10T09:00:00Z"),
        post("ancient", "tea", "2030-06-03T11:00:00Z"),
    ];
    let comment = json!({ "type": "comment", "external_id": "c", "on": { "post": "discussed" }, "author": "b",
        "text": "t", "created_at": "2030-06-10T08:00:00Z" });
    let reactions =
        likes("liked", 9).chain(likes("discussed", 1)).chain(likes("ancient", 30)).chain([comment]);
    site.import(posts.into_iter().chain(reactions)).await;
    site.drain().await;
    site.set_clock("2030-06-10T12:00:00Z").await;
    site.rank().await;

    let home = site.anonymous.all("/v1/feed?sort=hot&limit=2").await;
    assert_eq!(texts(&home), ["liked", "discussed", "fresh"]);
    for (post, expected) in
        home.iter().zip([9.0 * 0.95_f64.powi(10), 4.0 * 0.95_f64.powi(5), 3.0 * 0.95])
    {
        let score = post["score"].as_f64().unwrap();
        assert!((score / expected - 1.0).abs() < 0.002, "{score} is not {expected}");
    }
    assert_eq!(
        texts(&site.anonymous.all("/v1/sections/tea/posts?sort=hot").await),
        ["liked", "fresh"]
    );
    let newest = site.anonymous.all("/v1/sections/tea/posts?sort=new").await;
    assert_eq!(texts(&newest), ["fresh", "ignored", "liked", "ancient"]);
}

#[tokio::test]
async fn a_rerank_between_pages_neither_repeats_nor_skips() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let posts = (0..6).map(|n| post(&n.to_string(), "tea", &format!("2030-06-10T11:0{n}:00Z")));
    site.import(posts.chain((0..6).flat_map(|n| likes(&n.to_string(), 3)))).await;
    site.rank().await;
    let first = site.anonymous.get("/v1/feed?sort=hot&limit=3").await.ok();
    assert_eq!(texts(first["items"].as_array().unwrap()), ["5", "4", "3"]);
    let cursor = first["next_cursor"].as_str().unwrap();

    site.import(likes("0", 10)).await;
    site.rank().await;
    site.catch_up().await;
    assert_eq!(texts(&site.anonymous.all("/v1/feed?sort=hot").await)[0], "0");
    assert_eq!(
        texts(&site.anonymous.rest("/v1/feed?sort=hot", Some(cursor.into())).await),
        ["2", "1", "0"]
    );

    site.set_clock("2030-06-10T14:00:00Z").await;
    site.anonymous
        .get(&format!("/v1/feed?sort=hot&cursor={cursor}"))
        .await
        .refused(410, "cursor_expired");
    assert_eq!(site.anonymous.all("/v1/feed?sort=hot&limit=2").await.len(), 6);
}

#[tokio::test]
async fn a_hundred_posts_of_one_instant_page_through_whole() {
    let site = Site::start().await;
    site.add_section("tea").await;
    site.import((0..100).map(|n| post(&n.to_string(), "tea", "2030-06-10T11:00:00Z"))).await;
    site.import((0..100).flat_map(|n| likes(&n.to_string(), 1))).await;
    site.rank().await;
    for list in ["/v1/feed?sort=hot&", "/v1/feed?sort=new&", "/v1/users/a/posts?", "/v1/timeline?"]
    {
        let mut seen = ids(&site.user("a").all(&format!("{list}limit=7")).await);
        assert_eq!(seen.len(), 100, "{list}");
        seen.sort();
        seen.dedup();
        assert_eq!(seen.len(), 100, "{list}");
    }
}

#[tokio::test]
async fn a_feed_has_excerpts_that_follow_edits_and_cost_what_short_posts_do() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let (author, long) = (site.user("author"), "👩‍👩‍👧茶".repeat(4_000));
    let post = author.write_in("tea", "short").await;
    site.drain().await;
    let page = async || site.anonymous.get("/v1/feed?sort=new").await.ok()["items"][0].clone();
    assert_eq!(page().await["text_truncated"], false);
    let light = site.metered(page()).await["read_units"].clone();

    author.patch(&format!("/v1/posts/{post}"), json!({ "text": long })).await.ok();
    assert_eq!(site.metered(page()).await["read_units"], light);
    let card = page().await;
    assert_eq!((&card["text"], &card["text_truncated"]), (&json!("👩‍👩‍👧茶".repeat(95)), &json!(true)));
    let whole = site.anonymous.read_post(&post).await;
    assert_eq!((&whole["text"], &whole["text_truncated"]), (&json!(long), &json!(false)));

    let share = json!({ "section": "tea", "share_of": post });
    site.user("fan").post("/v1/posts", share).await.ok();
    site.drain().await;
    let shared = page().await["shared"].clone();
    assert_eq!((&shared["text"], &shared["text_truncated"]), (&card["text"], &json!(true)));
}

#[tokio::test]
async fn a_deleted_post_leaves_feeds_without_waiting_for_a_queue() {
    let site = Site::with(|options| options.full_batches = TALLY_QUEUES).await;
    site.add_section("tea").await;
    let post = site.user("author").write_in("tea", "t").await;
    site.drain().await;
    assert_eq!(site.anonymous.all("/v1/feed?sort=new").await.len(), 1);
    site.user("author").delete(&format!("/v1/posts/{post}")).await.ok();
    assert!(site.anonymous.all("/v1/feed?sort=new").await.is_empty());
}
