use std::collections::BTreeSet;

use futures::future::join_all;
use serde_json::{Value, json};

use crate::support::{Reply, Site, encoded, id};

async fn bind(site: &Site, article: Value) -> Reply {
    site.service().put_json("/v1/threads", article).await
}

async fn find(site: &Site, by: &str, name: &str) -> Reply {
    site.catch_up().await;
    site.anonymous.get(&format!("/v1/threads?{by}={}", encoded(name))).await
}

#[tokio::test]
async fn an_article_has_one_thread_however_it_is_asked_for() {
    let site = Site::start().await;
    let url = "https://news.example/茶?id=7&page=1";
    find(&site, "url", url).await.refused(404, "thread_not_found");
    let article = json!({ "external_id": "cms/7 #1", "url": url, "title": "Tea" });
    site.user("a").put_json("/v1/threads", article.clone()).await.refused(403, "role_required");
    let asked = (0..10)
        .map(|n| bind(&site, if n % 2 == 0 { article.clone() } else { json!({ "url": url }) }));
    let posts: BTreeSet<_> = join_all(asked).await.into_iter().map(|it| id(&it.ok())).collect();
    assert_eq!(posts.len(), 1);
    let post = posts.first().unwrap();
    site.drain().await;
    site.user("a").comment(post, None, "first").await;

    let again = site.operator().put_json("/v1/threads", article).await;
    assert_eq!((again.status, &again.body["status"]), (200, &json!("published")));
    for (by, name) in [
        ("external_id", "cms/7 #1"),
        ("url", "http://NEWS.example/%E8%8C%B6/?page=1&utm_source=x&id=7#comments"),
    ] {
        let thread = find(&site, by, name).await.ok();
        assert_eq!(
            (&id(&thread["post"]), &thread["comments"]["items"][0]["text"]),
            (post, &json!("first"))
        );
    }
    find(&site, "url", "https://news.example/茶?id=8&page=1")
        .await
        .refused(404, "thread_not_found");
    find(&site, "url", "news.example").await.refused(400, "invalid_query");
    site.anonymous.get("/v1/threads").await.refused(400, "invalid_query");
    bind(&site, json!({ "title": "Tea" })).await.refused(422, "invalid_field");
    bind(&site, json!({ "url": "javascript:alert(1)" })).await.refused(422, "invalid_url");
}

#[tokio::test]
async fn a_moved_article_keeps_its_thread_and_no_url_changes_hands() {
    let site = Site::start().await;
    let [old, new, other] =
        ["old", "new", "other"].map(|path| format!("https://news.example/{path}"));
    site.add_section("news").await;
    site.import([
        json!({ "type": "post", "external_id": "1", "url": old, "author": "a", "section": "news",
        "created_at": "2030-01-01T00:00:00Z" }),
    ])
    .await;
    let post = id(&find(&site, "url", &old).await.ok()["post"]);
    assert_eq!(id(&find(&site, "external_id", "1").await.ok()["post"]), post);
    find(&site, "external_id", "2").await.refused(404, "thread_not_found");
    let moved = bind(&site, json!({ "external_id": "1", "url": new })).await.ok();
    assert_eq!((id(&moved), &moved["url"]), (post.clone(), &json!(new)));
    for url in [&old, &new] {
        assert_eq!(id(&find(&site, "url", url).await.ok()["post"]), post);
    }
    assert_eq!(site.anonymous.all("/v1/feed?sort=new").await[0]["url"], new);

    bind(&site, json!({ "external_id": "2", "url": old })).await.refused(409, "article_conflict");
    let second = bind(&site, json!({ "external_id": "2", "url": other })).await;
    assert!(second.status == 202 && id(&second.body) != post);
    bind(&site, json!({ "external_id": "1", "url": other })).await.refused(409, "article_conflict");
}

const SPELLINGS: [&str; 7] = [
    "https://tea.example/%e8%8c%b6/",
    "https://tea.example/%E8%8C%B6/",
    "http://tea.example/茶",
    "https://www.tea.example/茶/",
    "https://tea.example/茶/index.html",
    "https://www.tea.example/%e8%8c%b6/index.html#c",
    "https://tea.example/茶/?from=timeline&isappinstalled=0",
];

#[tokio::test]
async fn every_spelling_of_an_address_is_one_thread() {
    let site = Site::start().await;
    let post = id(&bind(&site, json!({ "url": SPELLINGS[0] })).await.ok());
    for url in SPELLINGS {
        assert_eq!(id(&find(&site, "url", url).await.ok()["post"]), post, "{url}");
        assert_eq!(id(&bind(&site, json!({ "url": url })).await.ok()), post, "{url}");
    }
    for other in [
        "tea.example/茶/?from=2020",
        "tea.example/茶%2F",
        "tea.example/茶/a.html",
        "m.tea.example/茶",
    ] {
        find(&site, "url", &format!("https://{other}")).await.refused(404, "thread_not_found");
    }
}

#[tokio::test]
async fn an_address_as_the_first_release_stored_it_still_finds_its_thread() {
    let site = Site::start().await;
    let store_as = async |external_id: &str, parts: &[&str]| {
        let post = id(&bind(&site, json!({ "external_id": external_id })).await.ok());
        let hash = teahouse_domain::Fingerprint::of(parts);
        site.import([json!({ "type": "alias", "hash": hash, "post": post })]).await;
        post
    };
    let post = store_as("1", &["url", "www.tea.example", "/%e8%8c%b6"]).await;
    for url in SPELLINGS {
        assert_eq!(id(&find(&site, "url", url).await.ok()["post"]), post, "{url}");
    }
    assert_eq!(id(&bind(&site, json!({ "url": SPELLINGS[2] })).await.ok()), post);

    // Spellings that got a thread each keep theirs.
    let shared = store_as(
        "2",
        &["url", "tea.example", "/%E8%8C%B6", "from", "timeline", "isappinstalled", "0"],
    )
    .await;
    assert_eq!(id(&find(&site, "url", SPELLINGS[6]).await.ok()["post"]), shared);
}

#[tokio::test]
async fn the_hosts_own_id_joins_an_imported_article_once() {
    let site = Site::start().await;
    let url = "https://tea.example/a";
    let record = json!({ "type": "post", "external_id": "disqus:thread:1", "url": url, "author": "a", "created_at": "2030-01-01T00:00:00Z" });
    site.import([record.clone()]).await;
    let joined = bind(&site, json!({ "external_id": "cms-7", "url": url })).await.ok();
    assert_eq!(joined["external_id"], "cms-7");
    site.import([record]).await;
    for name in ["cms-7", "disqus:thread:1"] {
        assert_eq!(find(&site, "external_id", name).await.ok()["post"]["id"], joined["id"]);
    }
    bind(&site, json!({ "external_id": "cms-8", "url": url }))
        .await
        .refused(409, "article_conflict");
}

#[tokio::test]
async fn binding_again_corrects_the_title_and_the_section() {
    let site = Site::start().await;
    for section in ["news", "tea"] {
        site.add_section(section).await;
    }
    let post = id(&bind(&site, json!({ "external_id": "1", "title": "Tae", "section": "news" }))
        .await
        .ok());
    site.drain().await;
    site.user("a").like(&post).await;
    site.rank().await;
    bind(&site, json!({ "external_id": "1", "title": "Tea", "section": "tea" })).await.ok();
    bind(&site, json!({ "external_id": "1" })).await.ok();
    site.catch_up().await;
    let titles = async |list: &str| {
        let posts = site.anonymous.all(&format!("/v1/sections/{list}")).await;
        Value::from_iter(posts.iter().map(|post| post["title"].clone()))
    };
    for (list, wanted) in [
        ("news/posts?sort=new", json!([])),
        ("news/posts?sort=hot", json!([])),
        ("tea/posts?sort=new", json!(["Tea"])),
    ] {
        assert_eq!(titles(list).await, wanted, "{list}");
    }
    site.rank().await;
    site.catch_up().await;
    assert_eq!(titles("tea/posts?sort=hot").await, json!(["Tea"]));
    site.verified().await;
}
