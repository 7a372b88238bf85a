use serde_json::json;

use crate::support::{Site, ids};

#[tokio::test]
async fn a_block_ends_both_follows_and_stops_every_approach_both_ways() {
    let site = Site::start().await;
    let (a, b, host) = (site.user("a"), site.user("b"), site.user("host"));
    a.follow("b").await;
    b.follow("a").await;
    let (posts, neutral) = ([a.write("t").await, b.write("t").await], host.write("t").await);
    site.drain().await;
    let comments = [a.comment(&neutral, None, "t").await, b.comment(&neutral, None, "t").await];
    site.drain().await;

    a.put("/v1/blocks/b").await.ok();
    a.put("/v1/blocks/b").await.ok();
    for (caller, own, other, name) in [(&a, 0, 1, "b"), (&b, 1, 0, "a")] {
        assert_eq!(caller.timeline("").await.0, posts[own..=own]);
        assert!(caller.all(&format!("/v1/users/{name}/posts")).await.is_empty());
        assert_eq!(
            ids(&caller.all(&format!("/v1/posts/{neutral}/comments")).await),
            comments[own..=own]
        );
        let (post, comment) = (&posts[other], &comments[other]);
        let reply = json!({ "text": "t", "parent_id": comment });
        for refused in [
            caller.put(&format!("/v1/following/{name}")).await,
            caller.put(&format!("/v1/posts/{post}/like")).await,
            caller.put(&format!("/v1/comments/{comment}/like")).await,
            caller.post(&format!("/v1/posts/{post}/comments"), json!({ "text": "t" })).await,
            caller.post(&format!("/v1/posts/{neutral}/comments"), reply).await,
            caller.post("/v1/posts", json!({ "share_of": post })).await,
        ] {
            refused.refused(403, "blocked");
        }
    }
    site.import_follows([("b", "a")]).await;
    site.drain().await;
    for user in ["a", "b"] {
        let profile = host.get(&format!("/v1/users/{user}")).await.ok();
        assert_eq!(
            (&profile["follower_count"], &profile["following_count"]),
            (&json!(0), &json!(0))
        );
        assert!(host.all(&format!("/v1/users/{user}/followers")).await.is_empty());
    }
    assert_eq!(ids(&a.all("/v1/blocks").await), ["b"]);
    assert!(b.all("/v1/blocks").await.is_empty() && a.all("/v1/mutes").await.is_empty());

    // Only whoever set a block can lift it.
    b.delete("/v1/blocks/a").await.ok();
    b.put("/v1/following/a").await.refused(403, "blocked");
    a.delete("/v1/blocks/b").await.ok();
    assert_eq!(b.timeline("").await.0, posts[1..]);
    b.follow("a").await;
    b.like(&posts[0]).await;
    site.drain().await;
    assert_eq!(b.timeline("").await.0.len(), 2);
}

#[tokio::test]
async fn a_follow_that_races_a_block_never_survives_it() {
    let site = Site::start().await;
    let target = site.user("target");
    for n in 0..15 {
        let (fan, block) = (site.user(&format!("fan{n}")), format!("/v1/blocks/fan{n}"));
        let (blocked, _) = tokio::join!(target.put(&block), fan.put("/v1/following/target"));
        blocked.ok();
    }
    site.drain().await;
    assert_eq!(target.get("/v1/me").await.ok()["follower_count"], 0);
    assert_eq!(target.all("/v1/blocks?limit=4").await.len(), 15);
}

#[tokio::test]
async fn a_mute_hides_at_once_changes_nothing_else_and_is_undone_whole() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let (reader, loud, other) = (site.user("reader"), site.user("loud"), site.user("other"));
    reader.follow("loud").await;
    let (before, thread) = (loud.write_in("tea", "t").await, other.write("t").await);
    site.drain().await;
    let parent = loud.comment(&thread, None, "hidden words").await;
    site.rank().await;
    other.comment(&thread, Some(&parent), "t").await;

    reader.put("/v1/mutes/loud").await.ok();
    for list in ["/v1/timeline", "/v1/feed?sort=new", "/v1/feed?sort=hot"] {
        assert!(reader.all(list).await.is_empty(), "{list}");
    }
    let during = loud.write("t").await;
    site.drain().await;
    let placeholder = &reader.all(&format!("/v1/posts/{thread}/comments")).await[0];
    assert_eq!((&placeholder["text"], &placeholder["reply_count"]), (&json!(null), &json!(1)));
    assert_eq!(reader.all("/v1/users/loud/posts").await.len(), 2);
    let muted = &reader.all("/v1/mutes").await[0];
    assert_eq!((&muted["id"], &muted["following"]), (&json!("loud"), &json!(true)));
    reader.like(&before).await;

    reader.delete("/v1/mutes/loud").await.ok();
    assert_eq!(reader.timeline("").await.0, [during, before]);
    assert!(reader.all("/v1/mutes").await.is_empty());
}

#[tokio::test]
async fn nobody_shuns_themselves_and_lifting_nothing_stores_nothing() {
    let site = Site::start().await;
    let user = site.user("a");
    user.put("/v1/blocks/a").await.refused(422, "cannot_block_self");
    user.put("/v1/mutes/a").await.refused(422, "cannot_mute_self");
    user.get("/v1/me").await.ok();
    let lifting = site.metered(async {
        for path in ["/v1/blocks/a", "/v1/blocks/b", "/v1/mutes/b", "/v1/following/b"] {
            user.delete(path).await.ok();
        }
    });
    assert_eq!(lifting.await["write_units"], 0.0);
}
