use serde_json::{Value, json};

use crate::support::{Site, id};

const SETTINGS: &str = "/v1/admin/attachments";

fn recording(url: &str) -> Value {
    json!({ "type": "audio", "url": url, "duration_seconds": 12.5 })
}

#[tokio::test]
async fn a_bare_recording_reaches_followers() {
    let site = Site::start().await;
    let (reader, attachments) =
        (site.user("reader"), json!([recording("https://example.com/a.m4a")]));
    reader.follow("author").await;
    site.user("author").post("/v1/posts", json!({ "attachments": attachments })).await.ok();
    site.drain().await;
    let post = &reader.all("/v1/timeline").await[0];
    assert_eq!((&post["attachments"], &post["text"]), (&attachments, &json!(null)));
}

#[tokio::test]
async fn operators_restrict_the_hosts_of_new_attachments() {
    let site = Site::start().await;
    let (user, operator) = (site.user("a"), site.operator());
    let post =
        async |url: &str| user.post("/v1/posts", json!({ "attachments": [recording(url)] })).await;
    let old = format!("/v1/posts/{}", id(&post("https://old.test/a").await.ok()));
    let hosts = json!({ "allowed_hosts": ["CDN.example.com", "*.茶.test"] });
    user.put_json(SETTINGS, hosts.clone()).await.refused(403, "role_required");
    operator.put_json(SETTINGS, hosts).await.ok();
    assert_eq!(
        operator.get(SETTINGS).await.ok()["allowed_hosts"],
        json!(["cdn.example.com", "*.xn--cl1a.test"])
    );

    for url in
        ["https://cdn.example.com/a@b", "HTTP://Cdn.Example.com:8443?x", "https://a.b.茶.test/"]
    {
        post(url).await.ok();
    }
    for url in [
        "https://example.com/",
        "https://xcdn.example.com/",
        "https://cdn.example.com.other.test/",
        "https://cdn.example.com@other.test/",
        "https://cdn.example.com\\@other.test/",
        "https:other.test/://cdn.example.com",
        "https://other.test/cdn.example.com",
        "https://茶.test/",
    ] {
        assert!(post(url).await.refused(422, "host_not_allowed").starts_with("attachments[0].url"));
    }
    let kept = recording("https://old.test/a");
    user.patch(&old, json!({ "text": "t", "attachments": [kept] })).await.ok();
    let more = json!({ "attachments": [kept, recording("https://old.test/b")] });
    assert!(
        user.patch(&old, more).await.refused(422, "host_not_allowed").starts_with("attachments[1]")
    );

    for host in ["https://a.test", "a.test:80", "a.test/x", "", "*", "a.*.test"] {
        operator
            .put_json(SETTINGS, json!({ "allowed_hosts": [host] }))
            .await
            .refused(422, "invalid_host");
    }
    operator.put_json(SETTINGS, json!({})).await.refused(422, "invalid_field");
    operator.put_json(SETTINGS, json!({ "allowed_hosts": null })).await.ok();
    post("https://other.test/").await.ok();
}
