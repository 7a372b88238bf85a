//! Undoing a deletion by staff.

use jiff::SignedDuration;
use serde_json::json;

use super::DESK;
use crate::support::{Reply, Site, id, ids, texts};

async fn restore(site: &Site, item: &str) -> Reply {
    let reply = site.moderator().post(&format!("{DESK}/items/{item}/restore"), json!({})).await;
    site.catch_up().await;
    reply
}

#[tokio::test]
async fn what_a_moderator_deleted_comes_back_with_its_lists_counts_and_points() {
    let site = Site::with(|options| options.faults = Some(2)).await;
    site.add_section("tea").await;
    let (author, reader) = (site.user("author"), site.user("reader"));
    reader.follow("author").await;
    let post = author.write_in("tea", "the post").await;
    site.drain().await;
    let comment = reader.comment(&post, None, "the comment").await;
    reader.like(&post).await;
    let state = async || {
        site.catch_up().await;
        json!([
            site.anonymous.all("/v1/feed?sort=new").await,
            ids(&reader.all("/v1/timeline").await),
            site.anonymous.get(&format!("/v1/posts/{post}/comments")).await.body,
            author.get("/v1/me/points").await.ok()["today"],
        ])
    };
    let before = state().await;

    for path in [format!("/v1/comments/{comment}"), format!("/v1/posts/{post}")] {
        site.moderator().delete(&path).await.ok();
    }
    assert_eq!(state().await[0], json!([]));
    let case = site.case(&post).await;
    assert_eq!(json!([case["status"], case["texts"]]), json!(["deleted", ["the post"]]));
    assert!(case["restorable_until"].as_str().unwrap().starts_with("2030-07-10"));
    let path = format!("{DESK}/items/{post}/restore");
    author.post(&path, json!({})).await.refused(403, "role_required");

    for item in [&post, &post, &comment] {
        restore(&site, item).await.ok();
    }
    assert_eq!(state().await, before);
    assert_eq!(site.audited().await, ["delete", "delete", "restore", "restore"]);
    site.verified().await;
}

#[tokio::test]
async fn the_text_is_gone_after_30_days_or_once_its_author_deletes_it_or_is_erased() {
    let site = Site::with_lists().await;
    let mut posts = Vec::new();
    for name in ["waited", "withdrew", "erased"] {
        let post = site.user(name).write(&format!("text of {name}")).await;
        site.moderator().delete(&format!("/v1/posts/{post}")).await.ok();
        posts.push(post);
    }
    let own = site.user("a").write("text of a").await;
    site.user("a").delete(&format!("/v1/posts/{own}")).await.ok();
    site.user("withdrew").delete(&format!("/v1/posts/{}", posts[1])).await.ok();
    site.user("erased").delete("/v1/me").await.ok();
    site.drain().await;
    for (post, text) in
        [(&own, "text of a"), (&posts[1], "text of withdrew"), (&posts[2], "text of erased")]
    {
        restore(&site, post).await.refused(409, "not_restorable");
        assert!(!site.stores(text).await, "{text}");
    }

    site.skip(SignedDuration::from_hours(30 * 24 - 1)).await;
    assert_eq!(site.case(&posts[0]).await["texts"], json!(["text of waited"]));
    site.skip(SignedDuration::from_hours(2)).await;
    restore(&site, &posts[0]).await.refused(409, "not_restorable");
    assert!(!site.stores("text of waited").await);
}

#[tokio::test]
async fn what_was_not_yet_published_is_not_published_by_a_restore() {
    let site = Site::with_lists().await;
    let author = site.user("author");
    let (held, edited) = (author.write("dubious").await, author.write("t").await);
    site.drain().await;
    let pending = author.write("forbidden").await;
    author.patch(&format!("/v1/posts/{edited}"), json!({ "text": "forbidden" })).await.ok();
    for post in [&held, &edited, &pending] {
        site.moderator().delete(&format!("/v1/posts/{post}")).await.ok();
    }
    site.drain().await;
    for post in [&held, &edited, &pending] {
        restore(&site, post).await.ok();
    }
    assert_eq!(site.status(&pending).await, "rejected");
    assert_eq!(ids(&site.queue().await), [held, edited]);
    assert_eq!(texts(&site.anonymous.all("/v1/users/author/posts").await), ["t"]);
    site.verified().await;
}

#[tokio::test]
async fn an_articles_thread_can_be_opened_again_at_any_time() {
    let site = Site::start().await;
    let article = json!({ "url": "https://news.example/tea", "title": "Tea" });
    let post = id(&site.service().put_json("/v1/threads", article.clone()).await.ok());
    site.drain().await;
    site.user("a").comment(&post, None, "first").await;
    site.drain().await;
    let thread = async || site.anonymous.get("/v1/threads?url=https://news.example/tea").await;

    for (deleter, days, title) in
        [(site.service(), 29, json!("Tea")), (site.moderator(), 31, json!(null))]
    {
        deleter.delete(&format!("/v1/posts/{post}")).await.ok();
        site.drain().await;
        site.skip(SignedDuration::from_hours(24 * days)).await;
        // A CMS that saves the article again does not undo a person's decision.
        let saved = site.service().put_json("/v1/threads", article.clone()).await.ok();
        assert_eq!(saved["status"], "deleted");
        thread().await.refused(404, "post_not_found");

        restore(&site, &post).await.ok();
        let found = thread().await.ok();
        assert_eq!(
            (&found["post"]["title"], &found["comments"]["items"][0]["text"]),
            (&title, &json!("first"))
        );
    }
}
