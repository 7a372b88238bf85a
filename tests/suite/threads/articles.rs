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
