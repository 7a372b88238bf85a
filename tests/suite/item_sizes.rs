//! DynamoDB refuses an item over 400 KB, so everything that the API accepts must fit in one.

use serde_json::{Value, json};

use crate::support::{Caller, Site, id};

const MODERATION: &str = "/v1/admin/moderation";

/// `bytes` of four-byte characters, which reach a limit of bytes before one of graphemes.
fn filler(character: char, bytes: usize) -> String {
    character.to_string().repeat(bytes / 4)
}

fn padded(start: impl ToString, bytes: usize) -> String {
    format!("{:x<bytes$}", start.to_string())
}

fn url(name: impl std::fmt::Display) -> String {
    padded(format!("https://cdn.example/{name}/"), 1_024)
}

fn mentions() -> Vec<String> {
    (0..10).map(|n| padded(n, 128)).collect()
}

/// Every field at its limit, and as much text as is given.
fn post_body(character: char, text_bytes: usize) -> Value {
    let recording = |n| json!({ "type": "audio", "url": url(format!("{}-{n}", u32::from(character))), "duration_seconds": 604_799.123_456 });
    json!({
        "title": format!("{character}\u{301}\u{301}\u{301}").repeat(300),
        "text": filler(character, text_bytes),
        "custom": { "a": "x".repeat(4_088) },
        "attachments": Vec::from_iter((0..10).map(recording)),
    })
}

/// Five lists of the longest names and words, which hold whatever has one of `characters`.
async fn hold_words(site: &Site, characters: [char; 2]) {
    for n in 0..5 {
        let words = characters.map(|character| filler(character, 400));
        let list = json!({ "action": "hold", "category": padded(n, 64), "words": words });
        site.operator()
            .put_json(&format!("/v1/admin/wordlists/{}", padded(n, 64)), list)
            .await
            .ok();
    }
}

/// Gives the item the longest review that there can be, and then deletes and restores it.
async fn review_at_length(site: &Site, author: &Caller, item: &str, path: &str) {
    let (moderator, note) =
        (site.with_roles(&padded("m", 128), &["moderator"]), filler('𠀂', 1_000));
    let case = async || {
        site.drain().await;
        moderator.get(&format!("{MODERATION}/items/{item}")).await.ok()
    };
    let items = json!([{ "id": item, "revision": case().await["revision"] }]);
    let rejection =
        json!({ "action": "reject", "category": padded("c", 64), "note": note, "items": items });
    moderator.post(&format!("{MODERATION}/decisions"), rejection).await.ok();
    author.post("/v1/appeals", json!({ "item": item, "text": note })).await.ok();
    for n in 0..100 {
        let report = json!({ "item": item, "category": padded(n, 64), "note": note });
        site.user(&format!("reporter{n}")).post("/v1/reports", report).await.ok();
    }
    let before = case().await;
    assert_eq!(
        (&before["status"], &before["review"]["appeal"]),
        (&json!("published"), &json!(note))
    );

    moderator.delete(path).await.ok();
    moderator.post(&format!("{MODERATION}/items/{item}/restore"), json!({})).await.ok();
    assert!(case().await == before);
}

async fn roomy_site() -> Site {
    let site = Site::start().await;
    site.operator()
        .put_json(&format!("{MODERATION}/policy"), json!({ "reports_to_hold": 100 }))
        .await
        .ok();
    site.operator()
        .put_json(&format!("{MODERATION}/model"), json!({ "enabled": false }))
        .await
        .ok();
    site
}

#[tokio::test]
async fn the_largest_post_takes_the_largest_edit_transcript_and_review() {
    let site = roomy_site().await;
    let (name, section) = (padded("a", 128), padded("s", 64));
    let author = site.user(&name);
    site.add_section(&section).await;
    // An import takes a larger post than a member may write.
    let mut record = post_body('𠀀', 180_000);
    let more = json!({ "type": "post", "external_id": padded("e", 512), "url": url("article"), "author": name,
        "section": section, "mentions": mentions(), "created_at": "2030-06-01T00:00:00.123456789Z" });
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    site.import([record]).await;
    let post =
        id(&site.service().put_json("/v1/threads", json!({ "url": url("article") })).await.ok());
    let path = format!("/v1/posts/{post}");
    hold_words(&site, ['𠀁', '𠀂']).await;

    let mut text_bytes = 180_000;
    let edit = loop {
        let edit = post_body('𠀁', text_bytes);
        match author.patch(&path, edit.clone()).await {
            reply if reply.status == 200 => break edit,
            reply => assert!(reply.refused(422, "post_too_large").contains("together")),
        }
        text_bytes -= 500;
    };
    let urls = Vec::from_iter(edit["attachments"].as_array().unwrap().iter().map(|it| &it["url"]));
    let transcript = json!({ "urls": urls, "verdict": "hold", "transcript": filler('𠀂', 10_000) });
    site.service().put_json(&format!("{path}/media"), transcript).await.ok();
    review_at_length(&site, &author, &post, &path).await;

    let text_alone = json!({ "text": filler('𠀀', 180_000), "title": filler('𠀀', 1_200) });
    author.post("/v1/posts", text_alone).await.ok();
    site.verified().await;
}

#[tokio::test]
async fn the_largest_comment_takes_the_largest_edit_and_review() {
    let site = roomy_site().await;
    let (author, post) =
        (site.user(&padded("a", 128)), site.user(&padded("b", 128)).write("t").await);
    site.drain().await;
    let longest = |character: char| format!("{character}\u{301}").repeat(30_000);
    let comment =
        json!({ "text": longest('𠀀'), "circle": padded("c", 64), "mentions": mentions() });
    let comment = id(&author.post(&format!("/v1/posts/{post}/comments"), comment).await.ok());
    site.drain().await;
    hold_words(&site, ['𠀁', '𠀂']).await;
    let path = format!("/v1/comments/{comment}");
    author.patch(&path, json!({ "text": longest('𠀁') })).await.ok();
    review_at_length(&site, &author, &comment, &path).await;
}

#[tokio::test]
async fn the_largest_profile_section_and_settings_are_stored() {
    let site = Site::with(|options| options.embeddings = true).await;
    let users = Vec::from_iter((0..100).map(|n| padded(n, 128)));
    let name = "𠀀\u{301}\u{301}\u{301}".repeat(80);
    site.user(&users[0])
        .patch("/v1/me", json!({ "name": name, "avatar_url": url("me") }))
        .await
        .ok();

    let examples = vec![filler('𠀀', 1_000); 10];
    let topics = serde_json::Map::from_iter((0..20).map(|n| (padded(n, 64), json!(examples))));
    let host = |n: usize| format!("{n:03}{}", format!(".{}", "h".repeat(61)).repeat(4));
    let mut settings = vec![
        (
            format!("sections/{}", padded("s", 64)),
            json!({ "name": name, "description": filler('𠀀', 2_000), "publishers": users }),
        ),
        (format!("moderation/bans/{}", users[0]), json!({ "reason": filler('𠀀', 1_000) })),
        ("moderation/policy".to_owned(), json!({ "trusted": users })),
        (
            "attachments".to_owned(),
            json!({ "allowed_hosts": Vec::from_iter((0..100).map(|n| format!("h{}", host(n)))) }),
        ),
        ("topics".to_owned(), json!({ "topics": topics })),
    ];
    let list = json!({ "action": "hold", "category": padded("c", 64), "words": ["word"] });
    settings.extend((0..32).map(|n| (format!("wordlists/{}", padded(n, 64)), list.clone())));
    for (path, body) in settings {
        site.operator().put_json(&format!("/v1/admin/{path}"), body).await.ok();
    }
    site.drain().await;
}
