use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{Site, id, ids, seeds, texts};

/// In all that the leaver writes, and nowhere else.
const TRACE: &str = "秘密";

struct Life {
    post: String,
    friends_post: String,
    comment: String,
    answer: String,
}

async fn decide(site: &Site, item: &str, revision: u32) {
    let rejection = json!({ "action": "reject", "category": "spam", "items": [{ "id": item, "revision": revision }] });
    site.operator().post("/v1/admin/moderation/decisions", rejection).await.ok();
}

/// The user `leaver` does everything that leaves something behind, over two days.
async fn live(site: &Site) -> Life {
    let [leaver, friend] = ["leaver", "friend"].map(|id| site.user(id));
    site.operator().put_json("/v1/admin/moderation/model", json!({ "enabled": false })).await.ok();
    let holding = json!({ "action": "hold", "words": ["doubtful"] });
    site.operator().put_json("/v1/admin/wordlists/l", holding).await.ok();
    site.add_section("tea").await;
    leaver
        .patch(
            "/v1/me",
            json!({ "name": TRACE, "avatar_url": format!("https://example.com/{TRACE}") }),
        )
        .await
        .ok();
    let everything = json!({ "section": "tea", "title": TRACE, "text": TRACE, "custom": { "a": TRACE }, "mentions": ["friend"],
                             "attachments": [{ "type": "image", "url": format!("https://example.com/{TRACE}") }] });
    let post = id(&leaver.post("/v1/posts", everything).await.ok());
    let friends_post = friend.write_in("tea", "stays").await;
    let rejected = leaver.write(TRACE).await;
    leaver.write(&format!("doubtful {TRACE}")).await;
    leaver.follow("friend").await;
    friend.follow("leaver").await;
    leaver.put("/v1/mutes/muted").await.ok();
    leaver.put("/v1/blocks/blocked").await.ok();
    site.user("wary").put("/v1/blocks/leaver").await.ok();
    site.import([json!({ "type": "post", "external_id": TRACE, "author": "leaver", "text": TRACE,
        "created_at": "2020-01-01T00:00:00Z" })])
        .await;
    site.drain().await;

    decide(site, &rejected, 1).await;
    leaver.post("/v1/appeals", json!({ "item": rejected, "text": TRACE })).await.ok();
    leaver
        .post("/v1/reports", json!({ "item": friends_post, "category": "spam", "note": TRACE }))
        .await
        .ok();
    leaver.post("/v1/posts", json!({ "share_of": friends_post, "text": TRACE })).await.ok();
    friend.post("/v1/posts", json!({ "share_of": post, "text": "look" })).await.ok();
    let comment = leaver.comment(&friends_post, None, TRACE).await;
    leaver.comment(&friends_post, None, &format!("{TRACE}, unanswered")).await;
    leaver.like(&friends_post).await;
    friend.like(&post).await;
    friend.comment(&post, None, "under theirs").await;
    site.drain().await;
    let answer = friend.comment(&friends_post, Some(&comment), "an answer").await;
    leaver
        .patch(&format!("/v1/comments/{comment}"), json!({ "text": format!("doubtful {TRACE}") }))
        .await
        .ok();
    site.drain().await;
    site.set_clock("2030-06-11T12:00:00Z").await;
    site.settle().await;
    site.rank().await;
    leaver.post("/v1/me/notifications/read", json!({})).await.ok();
    Life { post, friends_post, comment, answer }
}

async fn assert_hidden(site: &Site, life: &Life) {
    let (friend, Life { post, friends_post, .. }) = (site.user("friend"), life);
    let paths = [
        "/v1/timeline",
        "/v1/feed?sort=new",
        "/v1/feed?sort=hot",
        "/v1/me/notifications",
        "/v1/me/likes",
        "/v1/users/friend/posts",
        "/v1/users/friend/followers",
        "/v1/leaderboards/all_time",
        &format!("/v1/posts/{friends_post}/comments?sort=hot"),
    ];
    for path in paths {
        let items = Value::from(friend.all(path).await).to_string();
        assert!(!items.contains(TRACE) && !items.contains("leaver"), "{path}: {items}");
    }
    for path in ["queue", "examples"] {
        let items = Value::from(site.operator().all(&format!("/v1/admin/moderation/{path}")).await);
        assert!(!items.to_string().contains(TRACE), "{path}: {items}");
    }
    friend.get("/v1/users/leaver").await.refused(404, "user_not_found");
    friend.get(&format!("/v1/posts/{post}")).await.refused(404, "post_not_found");

    let thread = friend.all(&format!("/v1/posts/{friends_post}/comments")).await;
    assert_eq!(
        (ids(&thread), &thread[0]["status"]),
        (vec![life.comment.clone()], &json!("deleted"))
    );
    assert_eq!(
        ids(&friend.all(&format!("/v1/comments/{}/replies", life.comment)).await),
        [life.answer.as_str()]
    );
    site.anonymous.get(&format!("/v1/posts/{post}/comments")).await.refused(404, "post_not_found");
}

#[tokio::test]
async fn an_account_is_hidden_at_once_and_then_found_in_no_table() {
    for faults in [None].into_iter().chain(seeds().step_by(3).map(Some)) {
        let site = Site::with(|options| options.faults = faults).await;
        let (life, leaver) = (live(&site).await, site.user("leaver"));
        let traces = async || {
            Vec::from_iter(
                site.rows().await.into_iter().filter(|(_, row)| row.to_string().contains(TRACE)),
            )
        };
        assert!(traces().await.len() >= 10);

        site.stack.as_ref().unwrap().hold_queue(Some("ErasureQueue"));
        for _ in 0..2 {
            assert_eq!(leaver.delete("/v1/me").await.ok()["stage"], "posts");
        }
        site.skip(SignedDuration::from_secs(5)).await;
        assert_hidden(&site, &life).await;
        for reply in [
            leaver.get("/v1/timeline").await,
            leaver.post("/v1/posts", json!({ "text": TRACE })).await,
            leaver
                .post(
                    &format!("/v1/posts/{}/comments", life.friends_post),
                    json!({ "text": TRACE }),
                )
                .await,
            leaver.put("/v1/following/another").await,
            leaver.put("/v1/blocks/another").await,
            leaver.patch("/v1/me", json!({ "name": TRACE })).await,
        ] {
            reply.refused(410, "account_erased");
        }
        assert!(!Value::from(site.operator().all("/v1/export").await).to_string().contains(TRACE));
        site.stack.as_ref().unwrap().hold_queue(None);
        site.catch_up().await;

        assert_eq!(traces().await, []);
        assert_hidden(&site, &life).await;
        let kept = site.rows().await.into_iter().filter_map(|(_, row)| {
            Some(row["pk"]["S"].as_str()?.strip_suffix("#leaver")?.to_owned())
        });
        assert_eq!(
            Vec::from_iter(std::collections::BTreeSet::from_iter(kept)),
            ["excluded", "likes", "ties", "user"]
        );
        let counted = site.anonymous.read_post(&life.friends_post).await;
        assert_eq!(
            [&counted["like_count"], &counted["comment_count"], &counted["share_count"]],
            [0, 1, 0]
        );
        let friend = site.anonymous.get("/v1/users/friend").await.ok();
        assert_eq!([&friend["follower_count"], &friend["following_count"]], [0, 0]);

        assert!(
            site.operator().get("/v1/admin/users/leaver/erasure").await.ok()["erased_at"]
                .is_string()
        );
        site.verified().await;
    }
}

#[tokio::test]
async fn whoever_comes_back_starts_afresh_but_bans_and_blocks_stay() {
    let site = Site::start().await;
    let (life, [leaver, friend]) =
        (live(&site).await, ["leaver", "friend"].map(|id| site.user(id)));
    let ban = json!({ "reason": "spam", "until": "2030-06-12T00:00:00Z" });
    site.operator().put_json("/v1/admin/moderation/bans/leaver", ban).await.ok();
    friend.delete("/v1/admin/users/leaver").await.refused(403, "role_required");
    site.operator().delete("/v1/admin/users/leaver").await.ok();
    site.catch_up().await;
    assert_eq!(site.operator().all("/v1/admin/moderation/audit").await[0]["action"], "erase_user");

    leaver.post("/v1/posts", json!({ "text": "back" })).await.refused(403, "banned");
    site.set_clock("2030-06-12T12:00:00Z").await;
    leaver.put("/v1/following/wary").await.refused(403, "blocked");
    site.user("blocked").follow("leaver").await;
    leaver.write("back").await;
    // Neither a reversal of the old life's points nor an old export reaches the new one.
    friend.unlike(&life.post).await;
    site.import([
        json!({ "type": "user", "id": "leaver", "name": TRACE }),
        json!({ "type": "post", "external_id": "new", "author": "leaver", "text": TRACE, "created_at": "2021-01-01T00:00:00Z" }),
    ]).await;
    site.drain().await;
    site.set_clock("2030-06-13T00:10:00Z").await;
    site.settle().await;

    let me = leaver.get("/v1/me").await.ok();
    assert_eq!((&me["name"], &me["points"]), (&Value::Null, &json!(5 + 2 + 1)));
    assert_eq!(texts(&leaver.all("/v1/timeline").await), ["back"]);
    assert!(site.rows().await.iter().all(|(_, row)| !row.to_string().contains(TRACE)));
    site.verified().await;
}

#[tokio::test]
async fn a_large_account_is_erased_in_steps_while_workers_die() {
    let site = Site::with(|options| options.faults = Some(5)).await;
    let time = "2020-01-01T00:00:00Z";
    let post = json!({ "type": "post", "external_id": "p", "author": "friend", "text": "t", "created_at": time });
    let comment = |n: u32| json!({ "type": "comment", "external_id": n.to_string(), "on": { "post": "p" }, "author": "leaver", "text": TRACE, "created_at": time });
    site.import([post].into_iter().chain((0..560).map(comment))).await;
    site.user("leaver").delete("/v1/me").await.ok();
    site.drain().await;
    assert!(site.rows().await.iter().all(|(_, row)| !row.to_string().contains(TRACE)));
    assert_eq!(site.user("friend").all("/v1/timeline").await[0]["comment_count"], 0);
}

#[tokio::test]
async fn erasing_an_id_of_which_nothing_is_stored_is_refused() {
    let site = Site::start().await;
    site.import_posts([("imported", "2020-01-01T00:00:00Z".parse().unwrap())]).await;
    site.user("a").follow("followed").await;
    site.drain().await;
    site.operator().delete("/v1/admin/users/mistyped").await.refused(404, "user_not_found");
    assert!(!site.stores("mistyped").await);
    // Neither of these has an account.
    for user in ["imported", "followed"] {
        site.operator().delete(&format!("/v1/admin/users/{user}")).await.ok();
    }
}
