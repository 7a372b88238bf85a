use futures::future::join_all;
use reqwest::Method;
use serde_json::json;

use crate::support::{Reply, Site, id, ids};

#[tokio::test]
async fn twenty_requests_at_once_with_one_key_make_one_item() {
    let site = Site::start().await;
    let user = site.user("a");
    let twenty = async |path: &str| {
        let replies =
            join_all((0..20).map(|_| user.post_with_key(path, "k", json!({ "text": "once" }))))
                .await;
        let mut made: Vec<_> = replies.into_iter().map(|reply| id(&reply.ok())).collect();
        made.dedup();
        site.drain().await;
        made
    };
    let posts = twenty("/v1/posts").await;
    assert_eq!(ids(&user.all("/v1/users/a/posts").await), posts);
    let thread = format!("/v1/posts/{}/comments", posts[0]);
    assert_eq!(twenty(&thread).await, ids(&user.all(&thread).await));
    assert_eq!(user.read_post(&posts[0]).await["comment_count"], 1);
}

#[tokio::test]
async fn a_key_belongs_to_one_user_and_one_request() {
    let site = Site::start().await;
    let (user, body) = (site.user("a"), json!({ "text": "t", "title": "x" }));
    let first = id(&user.post_with_key("/v1/posts", "k", body.clone()).await.ok());

    let reordered = user.request(Method::POST, "/v1/posts").header("idempotency-key", "k");
    assert_eq!(id(&Reply::to(reordered.body(r#"{ "title":"x",  "text":"t" }"#)).await.ok()), first);
    user.post_with_key("/v1/posts", "k", json!({ "text": "other" }))
        .await
        .refused(422, "idempotency_key_reused");
    assert_ne!(id(&site.user("b").post_with_key("/v1/posts", "k", body.clone()).await.ok()), first);
    assert_ne!(id(&user.post("/v1/posts", body).await.ok()), first);
}

#[tokio::test]
async fn a_repeat_years_after_deletion_revives_nothing() {
    let site = Site::start().await;
    let (user, body) = (site.user("a"), json!({ "text": "regret" }));
    let post = id(&user.post_with_key("/v1/posts", "k", body.clone()).await.ok());
    user.delete(&format!("/v1/posts/{post}")).await.ok();
    site.drain().await;
    site.set_clock("2040-01-01T00:00:00Z").await;

    let again = user.post_with_key("/v1/posts", "k", body).await.ok();
    assert_eq!((id(&again), &again["status"]), (post, &json!("deleted")));
    site.drain().await;
    assert!(user.all("/v1/users/a/posts").await.is_empty());
}
