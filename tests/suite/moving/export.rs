use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{assert_says, tree};
use crate::support::{Site, id};

const MEMBERS: [&str; 3] = ["longjing", "assam", "阿毛 #1"];

/// The demo, and something of every other kind. Returns an article whose author has been erased.
async fn fill(site: &Site) -> Value {
    let ([a, b, c], operator) = (MEMBERS.map(|id| site.user(id)), site.operator());
    for (path, body) in [
        (
            "sections/staff",
            json!({ "name": "员工", "who_may_post": "moderators", "publishers": ["assam"], "cadence_minutes": 10 }),
        ),
        ("wordlists/ads", json!({ "action": "hold", "words": ["doubtful"], "category": "spam" })),
        ("moderation/model", json!({ "enabled": false })),
        ("moderation/bans/troll", json!({ "reason": "spam" })),
        ("timeline", json!({ "push_max_followers": 2 })),
    ] {
        operator.put_json(&format!("/v1/admin/{path}"), body).await.ok();
    }
    operator
        .post(
            "/v1/admin/points/rules",
            json!({ "actions": { "share": null, "quiz": { "points": 3, "daily_cap": 9 } } }),
        )
        .await
        .ok();
    operator.post("/v1/admin/sections/tea/ranking", json!({ "like_weight": 1.2 })).await.ok();
    let rich = json!({ "section": "tea", "title": "\"题\"", "text": "a\nb\u{2028}", "custom": { "n": [1.5] }, "mentions": ["assam"],
                       "attachments": [{ "type": "audio", "url": "https://example.com/a", "duration_seconds": 2.5 }] });
    let post = id(&a.post("/v1/posts", rich).await.ok());
    site.user("leaver").write("t").await;
    site.service().write("by staff").await;
    let journalist = site.with_roles("leaver", &["operator"]);
    let orphaned =
        journalist.put_json("/v1/threads", json!({ "external_id": "o", "title": "t" })).await.ok();
    b.write_in("staff", "t").await;
    c.write("for timelines only").await;
    c.write("doubtful").await;
    for article in [
        json!({ "url": "https://example.com/old" }),
        json!({ "url": "https://example.com/old", "external_id": "e" }),
        json!({ "url": "https://example.com/new", "external_id": "e" }),
    ] {
        site.service().put_json("/v1/threads", article).await.ok();
    }
    site.drain().await;
    let circled = id(&b
        .post(&format!("/v1/posts/{post}/comments"), json!({ "text": "t", "circle": "圈" }))
        .await
        .ok());
    let deleted = b.comment(&post, None, "deleted").await;
    a.comment(&id(&orphaned), None, "stays").await;
    let share = id(&b.post("/v1/posts", json!({ "share_of": post, "text": "look" })).await.ok());
    site.drain().await;
    c.post("/v1/posts", json!({ "share_of": share })).await.ok();
    c.comment(&post, Some(&deleted), "reply").await;
    c.put(&format!("/v1/comments/{circled}/like")).await.ok();
    c.follow("assam").await;
    b.delete(&format!("/v1/comments/{deleted}")).await.ok();
    for (user, path) in [
        (&c, "mutes/assam"),
        (&c, "blocks/puer"),
        (&site.user("chai"), "blocks/puer"),
        (&site.user("puer"), "blocks/chai"),
    ] {
        user.put(&format!("/v1/{path}")).await.ok();
    }
    operator
        .patch(
            &format!("/v1/posts/{post}/thread"),
            json!({ "pinned": [circled], "slow_mode_seconds": 5 }),
        )
        .await
        .ok();
    for scope in ["tea", "@site"] {
        operator
            .put_json(&format!("/v1/admin/sections/{scope}/pins"), json!({ "posts": [post] }))
            .await
            .ok();
    }
    site.user("leaver").delete("/v1/me").await.ok();
    site.drain().await;
    site.skip(jiff::SignedDuration::from_hours(25)).await;
    site.settle().await;
    orphaned
}

/// All that each member and an operator can read.
async fn survey(site: &Site, orphaned: &Value) -> Vec<Value> {
    let mut seen = Vec::new();
    for member in MEMBERS.map(|id| site.user(id)) {
        seen.push(member.get("/v1/me").await.ok());
        for list in [
            "timeline",
            "feed?sort=new",
            "sections",
            "me/likes",
            "me/comments",
            "blocks",
            "mutes",
            "users/assam/followers",
            "leaderboards/all_time",
        ] {
            seen.extend(member.all(&format!("/v1/{list}")).await);
        }
    }
    for post in site.anonymous.all("/v1/feed?sort=new").await.iter().chain([orphaned]) {
        seen.extend(tree(&site.anonymous, post).await.into_iter().map(|(_, comment)| comment));
    }
    for article in [
        "url=https://example.com/old",
        "url=https://example.com/new",
        "external_id=e",
        "external_id=demo:0:post",
    ] {
        seen.push(site.anonymous.get(&format!("/v1/threads?{article}")).await.ok());
    }
    seen.extend(site.operator().all("/v1/admin/moderation/bans").await);
    seen.extend(
        site.operator()
            .all("/v1/admin/moderation/queue")
            .await
            .into_iter()
            .map(|case| case["texts"].clone()),
    );
    seen
}

#[tokio::test]
async fn the_content_alone_gives_an_empty_stack_the_same_posts_people_and_settings() {
    let (old, new) = (Site::with(|options| options.demo = true).await, Site::start().await);
    let (orphaned, folder) = (fill(&old).await, tempfile::tempdir().unwrap());
    let file = folder.path().join("site.jsonl.gz").display().to_string();
    old.command(&old.operator(), &["export", &file, "--content-only"]).await.unwrap();
    new.set_clock(&old.now().await.to_string()).await;
    let mover = new.with_roles("host", &["service", "operator"]);
    new.command(&mover, &["import", "jsonl", &file]).await.unwrap();
    new.settle().await;
    new.catch_up().await;

    let [before, after] = [survey(&old, &orphaned).await, survey(&new, &orphaned).await];
    assert!(before.len() > 100 && before.len() == after.len());
    before.iter().zip(&after).for_each(|(before, after)| assert_eq!(before, after));
    let lines = async |site: &Site| {
        BTreeSet::from_iter(
            site.command(&site.operator(), &["export", "--content-only"])
                .await
                .unwrap()
                .lines()
                .map(str::to_owned),
        )
    };
    let (before, after) = (lines(&old).await, lines(&new).await);
    assert_eq!(Vec::from_iter(before.symmetric_difference(&after)), Vec::<&String>::new());
    assert!(!before.is_empty() && before.iter().all(|line| !line.contains("leaver")));
    for field in [r#""by_staff":true"#, r#""article":true"#] {
        assert!(after.iter().any(|line| line.contains(field)), "{field}");
    }
    new.verified().await;

    let mover = old.with_roles("operator", &["service", "operator"]);
    let again = old.command(&mover, &["import", "jsonl", &file, "--with-settings"]).await.unwrap();
    assert_says(
        &again,
        &[
            "posts: 0 created",
            "comments: 0 created",
            "ties: 0 created",
            "balances: 0 created",
            "settings: 0 created",
        ],
    );
    assert_says(
        &old.command(&old.service(), &["export"]).await.unwrap(),
        &["Settings are left out"],
    );
    assert_says(&old.command(&old.user("a"), &["export", &file]).await.unwrap_err(), &["403"]);
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[tokio::test]
async fn a_user_downloads_their_own_data_and_no_other() {
    let site = Site::start().await;
    let [me, other] = ["me", "other"].map(|id| site.user(id));
    let theirs = other.write("theirs").await;
    site.import_posts((0..120).map(|_| ("me", "2020-01-01T00:00:00Z".parse().unwrap()))).await;
    site.drain().await;
    other.put("/v1/mutes/me").await.ok();
    me.patch("/v1/me", json!({ "name": "Me" })).await.ok();
    me.comment(&theirs, None, "mine").await;
    me.like(&theirs).await;
    me.follow("other").await;
    me.put("/v1/blocks/third").await.ok();
    me.post("/v1/reports", json!({ "item": theirs, "category": "spam", "note": "n" })).await.ok();
    site.drain().await;
    site.set_clock("2030-06-11T00:10:00Z").await;
    site.settle().await;

    let records = me.all("/v1/me/export").await;
    let mut kinds = Vec::from_iter(records.iter().map(|it| it["type"].as_str().unwrap()));
    assert_eq!(kinds.iter().filter(|kind| **kind == "post").count(), 120);
    kinds.dedup();
    assert_eq!(
        kinds,
        [
            "user", "balance", "post", "comment", "like", "follow", "tie", "report", "visit",
            "points"
        ]
    );
    assert!(!Value::from(records).to_string().contains("theirs"));
    let cursor = me.get("/v1/me/export").await.ok()["next_cursor"].as_str().unwrap().to_owned();
    other.get(&format!("/v1/me/export?cursor={cursor}")).await.refused(400, "invalid_cursor");
}

#[tokio::test]
async fn pages_of_the_largest_posts_stay_within_what_lambda_can_answer() {
    let site = Site::start().await;
    for n in 0..16 {
        let text = "\u{1}".repeat(50_000);
        site.import([json!({ "type": "post", "external_id": n.to_string(), "author": "a", "text": text, "created_at": "2020-01-01T00:00:00Z" })]).await;
    }
    for (caller, path) in [(site.service(), "/v1/export"), (site.user("a"), "/v1/me/export")] {
        assert!(caller.get(path).await.ok().to_string().len() < 2_100_000);
        assert_eq!(caller.all(path).await.iter().filter(|it| it["type"] == "post").count(), 16);
    }
}
