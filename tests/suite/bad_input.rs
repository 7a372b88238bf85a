use reqwest::Method;
use serde_json::json;

use crate::support::{Reply, Site, id};

#[tokio::test]
async fn a_bad_post_is_refused_with_its_cause_and_nothing_is_stored() {
    let site = Site::start().await;
    let user = site.user("newcomer");
    let image = json!({ "type": "image", "url": "https://example.com/a.png" });
    let cases = [
        (json!([]), 422, "invalid_field", "body"),
        (json!({ "text": 7 }), 422, "invalid_field", "text"),
        (json!({ "txet": "typo" }), 422, "invalid_field", "txet"),
        (json!({}), 422, "empty_text", "text"),
        (json!({ "text": " \n\u{3000}" }), 422, "empty_text", "text"),
        (json!({ "text": "茶".repeat(50_001) }), 422, "text_too_long", "50001 graphemes"),
        (
            json!({ "text": format!("e{}", "\u{301}".repeat(100_000)) }),
            422,
            "text_too_long",
            "bytes",
        ),
        (json!({ "text": "t", "title": "t".repeat(301) }), 422, "text_too_long", "title"),
        (json!({ "text": ">".repeat(40_000) }), 422, "markdown_too_complex", "nested"),
        (json!({ "text": "t", "section": "nowhere" }), 404, "section_not_found", "nowhere"),
        (json!({ "text": "t", "section": "a#b" }), 422, "invalid_field", "section"),
        (json!({ "attachments": vec![image; 11] }), 422, "too_many_attachments", "attachments"),
        (
            json!({ "attachments": [{ "type": "link", "url": "javascript:x" }] }),
            422,
            "invalid_url",
            "attachments[0].url",
        ),
        (
            json!({ "text": "t", "custom": { "k": "v".repeat(5_000) } }),
            422,
            "custom_too_large",
            "custom",
        ),
        (json!({ "text": "t".repeat(3_000_000) }), 413, "body_too_large", "body"),
    ];
    let malformed: [&[u8]; 4] = [b"", b"{\"text\": ", b"{\"text\": \"\xff\"}", &[b'['; 100_000]];
    let meter = site.metered(async {
        for (body, status, code, cause) in cases {
            let detail = user.post("/v1/posts", body).await.refused(status, code);
            assert!(detail.contains(cause), "{detail}");
        }
        for body in malformed {
            let request = user.request(Method::POST, "/v1/posts").body(body.to_vec());
            Reply::to(request).await.refused(400, "malformed_json");
        }
        let keyed = user.post_with_key("/v1/posts", &"k".repeat(256), json!({ "text": "t" })).await;
        keyed.refused(400, "invalid_idempotency_key");
        user.patch("/v1/me", json!({ "name": " " })).await.refused(422, "empty_text");
    });
    assert_eq!(meter.await["write_units"], 0.0);
}

#[tokio::test]
async fn a_body_saved_on_windows_is_read() {
    let site = Site::start().await;
    let request = site.user("a").request(Method::POST, "/v1/posts");
    let post = Reply::to(request.body("\u{feff}{\r\n\"text\": \"茶\"\r\n}\r\n")).await.ok();
    assert_eq!(post["text"], "茶");
}

#[tokio::test]
async fn text_at_the_limit_is_taken_and_can_be_edited() {
    let site = Site::start().await;
    let user = site.user("a");
    let post = user.write(&"茶".repeat(50_000)).await;
    site.drain().await;
    user.patch(&format!("/v1/posts/{post}"), json!({ "text": "水".repeat(50_000) })).await.ok();
    let thread = format!("/v1/posts/{post}/comments");
    let comment = id(&user.post(&thread, json!({ "text": "😀".repeat(30_000) })).await.ok());
    user.post(&thread, json!({ "text": "a".repeat(30_001) })).await.refused(422, "text_too_long");
    user.post(&thread, json!({ "text": "" })).await.refused(422, "empty_text");
    // Seven code points, and one character to a reader.
    user.post("/v1/posts", json!({ "text": "t", "title": "👨‍👩‍👧‍👦".repeat(100) })).await.ok();
    site.drain().await;
    assert_eq!(site.anonymous.read_post(&post).await["text"], "水".repeat(50_000));
    assert_eq!(
        site.anonymous.get(&format!("/v1/comments/{comment}")).await.ok()["status"],
        "published"
    );
}

#[tokio::test]
async fn a_cursor_works_only_on_the_list_that_gave_it() {
    let site = Site::start().await;
    let (a, b) = (site.user("a"), site.user("b"));
    for user in [&a, &a, &b] {
        user.write("t").await;
    }
    site.drain().await;
    let page = a.get("/v1/timeline?limit=1").await.ok();
    let cursor = page["next_cursor"].as_str().unwrap();
    a.get(&format!("/v1/timeline?cursor={cursor}")).await.ok();

    b.get(&format!("/v1/timeline?cursor={cursor}")).await.refused(400, "invalid_cursor");
    for list in ["/v1/users/a/posts", "/v1/feed", "/v1/me/likes"] {
        a.get(&format!("{list}?cursor={cursor}")).await.refused(400, "invalid_cursor");
    }
    for forged in
        [format!("A{}", &cursor[1..]), cursor[..cursor.len() - 2].to_owned(), "%00".to_owned()]
    {
        a.get(&format!("/v1/timeline?cursor={forged}")).await.refused(400, "invalid_cursor");
    }
}

#[tokio::test]
async fn a_bad_query_or_path_names_its_cause() {
    let site = Site::start().await;
    for (query, field) in
        [("limit=0", "limit"), ("limit=101", "limit"), ("limit=x", "limit"), ("sort=best", "sort")]
    {
        let detail =
            site.anonymous.get(&format!("/v1/feed?{query}")).await.refused(400, "invalid_query");
        assert!(detail.contains(field), "{detail}");
    }
    site.anonymous.get("/v1/sections/nowhere/posts").await.refused(404, "section_not_found");
    site.anonymous.get("/v1/posts/17").await.refused(404, "invalid_id");
    site.anonymous.get("/v1/users/%ff").await.refused(404, "invalid_id");
    site.anonymous.get("/v2/feed").await.refused(404, "route_not_found");
    site.anonymous.delete("/v1/feed").await.refused(404, "route_not_found");
    site.anonymous
        .put_json("/_local/clock", json!({ "now": "noon" }))
        .await
        .refused(422, "invalid_field");
}
