//! Whatever an author does to a reported item, a moderator sees what was reported.

use serde_json::{Value, json};

use super::DESK;
use crate::support::{Site, ids};

async fn reported_post(site: &Site) -> String {
    let post = site.user("author").write("an insult").await;
    site.drain().await;
    site.file_report("a", &post).await;
    post
}

async fn edit(site: &Site, post: &str, text: &str) {
    site.user("author").patch(&format!("/v1/posts/{post}"), json!({ "text": text })).await.ok();
}

async fn only_case(site: &Site) -> Value {
    let mut queue = site.queue().await;
    assert_eq!(queue.len(), 1);
    queue.remove(0)
}

#[tokio::test]
async fn an_edit_leaves_a_reported_item_in_the_queue_with_the_reported_text() {
    // The edit comes after the report is counted, and then before.
    for is_counted_first in [true, false] {
        for (text, shown) in
            [("kind words", "kind words"), ("dubious", "an insult"), ("forbidden", "an insult")]
        {
            let site = Site::with_lists().await;
            let post = reported_post(&site).await;
            if is_counted_first {
                site.drain().await;
            }
            edit(&site, &post, text).await;

            let case = only_case(&site).await;
            assert_eq!(
                (&case["texts"], &case["reported_texts"]),
                (&json!([text]), &json!([["an insult"]]))
            );
            assert!(case["review"]["causes"].to_string().contains("reports"), "{case}");
            assert_eq!(site.anonymous.read_post(&post).await["text"], shown);

            // Dismissing the reports does not publish a blocked word.
            assert_eq!(site.decide(&post, 2, None).await, "applied");
            assert!(site.queue().await.is_empty());
            let published = if text == "forbidden" { shown } else { text };
            assert_eq!(site.anonymous.read_post(&post).await["text"], published);
        }
    }
}

#[tokio::test]
async fn a_hold_during_a_pending_edit_keeps_the_reported_text() {
    let site = Site::with_lists().await;
    site.establish(&["a", "b", "c"]).await;
    let post = reported_post(&site).await;
    edit(&site, &post, "dubious").await;
    site.drain().await;
    for user in ["b", "c"] {
        site.file_report(user, &post).await;
    }
    let case = only_case(&site).await;
    assert_eq!(
        json!([case["status"], case["texts"], case["reported_texts"]]),
        json!(["held", ["dubious"], [["an insult"]]])
    );
    // The reports were not about the edit, so it teaches the model nothing.
    assert!(site.moderator().all(&format!("{DESK}/examples")).await.is_empty());
}

#[tokio::test]
async fn rejecting_a_reported_item_takes_down_the_published_text_behind_an_edit() {
    let site = Site::with_lists().await;
    let post = reported_post(&site).await;
    edit(&site, &post, "dubious").await;
    site.drain().await;
    site.decide(&post, 2, Some("abuse")).await;
    site.anonymous.get(&format!("/v1/posts/{post}")).await.refused(404, "post_not_found");
    assert!(site.queue().await.is_empty());
}

#[tokio::test]
async fn the_same_holds_for_comments_and_names_until_their_author_is_erased() {
    let site = Site::with_lists().await;
    let (author, post) = (site.user("author"), site.user("b").write("t").await);
    author.patch("/v1/me", json!({ "name": "an insult" })).await.ok();
    site.drain().await;
    let comment = author.comment(&post, None, "an insult").await;
    site.drain().await;
    for item in [comment.as_str(), "name:author"] {
        site.file_report("a", item).await;
    }
    site.drain().await;
    author.patch(&format!("/v1/comments/{comment}"), json!({ "text": "kind" })).await.ok();
    author.patch("/v1/me", json!({ "name": "kind" })).await.ok();

    let queue = site.queue().await;
    assert_eq!(ids(&queue), [comment.as_str(), "name:author"]);
    assert!(
        !queue.is_empty()
            && queue.iter().all(|case| case["reported_texts"] == json!([["an insult"]]))
    );

    author.delete("/v1/me").await.ok();
    site.drain().await;
    assert!(!site.stores("an insult").await);
}
