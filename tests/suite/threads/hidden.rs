//! A member's thread goes with their post. An article's belongs to the site.

use jiff::SignedDuration;
use serde_json::json;

use crate::support::{Site, id, texts};

const BAN: &str = "/v1/admin/moderation/bans/author";

struct Thread {
    post: String,
    comment: String,
}

async fn commented(site: &Site, post: String) -> Thread {
    site.drain().await;
    let comment = site.user("a").comment(&post, None, "a comment").await;
    site.drain().await;
    site.user("b").comment(&post, Some(&comment), "a reply").await;
    site.user("b").put(&format!("/v1/comments/{comment}/like")).await.ok();
    site.catch_up().await;
    Thread { post, comment }
}

/// Every way to the thread must agree.
async fn is_open(site: &Site, Thread { post, comment }: &Thread) -> bool {
    site.skip(SignedDuration::from_secs(5)).await;
    let (reader, mut answers) = (site.user("b"), Vec::new());
    for route in ["/comments", "/thread", "/circles", "/viewer-state", ""] {
        answers.push(reader.get(&format!("/v1/posts/{post}{route}")).await.status);
    }
    for route in ["", "/replies", "/context"] {
        answers.push(site.anonymous.get(&format!("/v1/comments/{comment}{route}")).await.status);
    }
    answers.push(reader.put(&format!("/v1/posts/{post}/like")).await.status);
    let text = json!({ "text": "t" });
    answers.push(site.user("c").post(&format!("/v1/posts/{post}/comments"), text).await.status);
    let mut open = Vec::from_iter(answers.iter().map(|status| *status != 404));
    assert!(answers.iter().all(|status| *status < 300 || *status == 404), "{answers:?}");
    for (user, list, text) in [("b", "likes", "a comment"), ("a", "notifications", "a reply")] {
        let items = site.user(user).all(&format!("/v1/me/{list}")).await;
        open.push(json!(items).to_string().contains(text));
    }
    assert!(open.iter().all(|it| *it == open[0]), "{open:?}");
    open[0]
}

#[tokio::test]
async fn a_ban_or_an_erasure_that_hides_a_members_post_hides_its_thread() {
    let site = Site::with(|_| {}).await;
    let thread = commented(&site, site.user("author").write("t").await).await;
    assert!(is_open(&site, &thread).await);
    site.operator().put_json(BAN, json!({ "reason": "Spam." })).await.ok();
    assert!(!is_open(&site, &thread).await);
    site.operator().delete(BAN).await.ok();
    assert!(is_open(&site, &thread).await);

    let stack = site.stack.as_ref().unwrap();
    stack.hold_queue(Some("ErasureQueue"));
    site.user("author").delete("/v1/me").await.ok();
    assert!(!is_open(&site, &thread).await);
    stack.hold_queue(None);
    site.drain().await;
    assert!(!is_open(&site, &thread).await);
}

#[tokio::test]
async fn an_article_outlives_its_authors_ban_and_erasure() {
    let site = Site::with(|_| {}).await;
    site.add_section("news").await;
    let url = "https://news.example/tea";
    site.import([
        json!({ "type": "user", "id": "author", "name": "Jo Scribe" }),
        json!({ "type": "post", "external_id": "1", "url": url, "author": "author", "section": "news",
            "title": "Tea", "text": "Prices rose.", "created_at": "2030-06-01T00:00:00Z" }),
    ])
    .await;
    let post = id(&site.service().put_json("/v1/threads", json!({ "url": url })).await.ok());
    let thread = commented(&site, post).await;
    site.operator().put_json(BAN, json!({ "reason": "Left." })).await.ok();
    assert!(is_open(&site, &thread).await);
    site.operator().delete(BAN).await.ok();

    let stack = site.stack.as_ref().unwrap();
    stack.hold_queue(Some("ErasureQueue"));
    site.operator().delete("/v1/admin/users/author").await.ok();
    assert!(is_open(&site, &thread).await);
    let exported = site.operator().all("/v1/export").await;
    let exported = exported.iter().find(|record| record["type"] == "post").unwrap();
    assert_eq!([&exported["title"], &exported["author"]], ["Tea", "teahouse:nobody"]);
    stack.hold_queue(None);
    site.catch_up().await;
    assert!(is_open(&site, &thread).await);

    let found = site.anonymous.get(&format!("/v1/threads?url={url}")).await.ok();
    let listed = site.anonymous.all("/v1/feed?sort=new").await;
    assert_eq!(texts(&listed), ["Prices rose."]);
    for post in [&found["post"], &listed[0]] {
        assert_eq!([&post["title"], &post["author"]["id"]], ["Tea", "teahouse:nobody"]);
    }
    assert!(!site.stores("Jo Scribe").await);

    // Neither the erased account nor its stand-in earns from it, and a namesake cannot change it.
    site.user("d").like(&thread.post).await;
    site.drain().await;
    for partition in
        ["points#author", "notices#author", "points#teahouse:nobody", "notices#teahouse:nobody"]
    {
        assert!(!site.stores(partition).await, "{partition}");
    }
    let path = format!("/v1/posts/{}", thread.post);
    site.user("author").patch(&path, json!({ "text": "Mine" })).await.refused(403, "not_author");
    site.verified().await;
    site.operator().delete(&path).await.ok();
    site.verified().await;
}
