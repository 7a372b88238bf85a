use jiff::SignedDuration;
use serde_json::json;
use teahouse_domain::days;

use crate::support::{Site, encoded, id, ids, repository};

#[tokio::test]
async fn a_poll_gives_each_new_post_once_whether_pushed_or_pulled() {
    for push_max_followers in [500, 0] {
        let site = Site::start().await;
        site.set_timeline(json!({ "push_max_followers": push_max_followers })).await;
        let (reader, author, mut since) = (site.user("reader"), site.user("author"), String::new());
        reader.follow("author").await;
        let old = author.write("old").await;
        site.catch_up().await;
        assert_eq!(reader.poll(&mut since, 20).await, [old]);
        assert!(reader.poll(&mut since, 20).await.is_empty());

        for pause in [0, 50, 3_600] {
            let (theirs, own) = (author.write("new").await, reader.write("mine").await);
            site.catch_up().await;
            site.skip(SignedDuration::from_secs(pause)).await;
            assert_eq!(reader.poll(&mut since, 20).await, [own, theirs]);
            assert!(reader.poll(&mut since, 20).await.is_empty());
        }
    }
}

/// Imports a post of this age, and then announces it as if it were live and just approved.
async fn publish_late(site: &Site, author: &str, age: SignedDuration) -> String {
    let stack = site.stack.as_ref().unwrap();
    let sample = std::fs::read_to_string(repository().join("events/fan-out.post.json")).unwrap();
    let written = site.now().await - age;
    let post = site.import_posts([(author, written)]).await.remove(0);
    site.drain().await;
    let event = sample
        .replace("p_647e2f915295d79e2207bc7f", &post)
        .replace(r#"\"sample\""#, &format!(r#"\"{author}\""#))
        .replace("2026-12-01T08:00:00Z", &written.to_string());
    assert_eq!(stack.invoke("fan-out", event).await.unwrap(), json!({ "batchItemFailures": [] }));
    post
}

#[tokio::test]
async fn a_late_approval_reaches_a_poll_and_keeps_its_place_in_the_timeline() {
    for push_max_followers in [500, 0] {
        let site = Site::start().await;
        site.set_timeline(json!({ "push_max_followers": push_max_followers })).await;
        let (reader, mut since) = (site.user("reader"), String::new());
        reader.follow("author").await;
        let timely = site.user("author").write("t").await;
        site.catch_up().await;
        reader.poll(&mut since, 20).await;

        let now = site.now().await;
        let history = site.import_posts([("author", now - SignedDuration::from_hours(9))]).await;
        let late = publish_late(&site, "author", SignedDuration::from_hours(5)).await;
        site.catch_up().await;
        assert_eq!(reader.poll(&mut since, 20).await, std::slice::from_ref(&late));
        assert!(reader.poll(&mut since, 20).await.is_empty());
        let in_order = [timely, late.clone(), history[0].clone()];
        assert_eq!(reader.timeline("limit=1").await.0, in_order);
        assert_eq!(ids(&reader.all("/v1/users/author/posts?limit=1").await), in_order);

        site.skip(SignedDuration::from_hours(24 * 100)).await;
        assert_eq!(reader.poll(&mut encoded(&now.to_string()), 20).await, [late]);
    }
}

/// A reader of too many accounts to pull, who polls 20 days after an old post was approved.
async fn polled_after_approval(age: i64, inactive_days: u32, push_max_followers: [u32; 2]) -> bool {
    let site = Site::start().await;
    let [at_approval, afterwards] = push_max_followers;
    site.set_timeline(json!({ "inactive_days": inactive_days, "push_max_followers": at_approval }))
        .await;
    let (reader, mut since) = (site.user("reader"), String::new());
    site.follow_a_crowd("reader").await;
    reader.follow("author").await;
    site.catch_up().await;
    reader.poll(&mut since, 20).await;

    site.skip(days(3)).await;
    let late = publish_late(&site, "author", days(age)).await;
    site.catch_up().await;
    site.set_timeline(json!({ "push_max_followers": afterwards })).await;
    site.catch_up().await;
    site.skip(days(20)).await;
    reader.get("/v1/timeline").await.ok();
    site.catch_up().await;
    reader.poll(&mut since, 20).await == [late]
}

#[tokio::test]
async fn a_late_approval_is_kept_for_polls_however_old_the_post() {
    assert!(polled_after_approval(80, 30, [500, 500]).await, "the post left the inbox");
    assert!(polled_after_approval(100, 30, [500, 500]).await, "the post was never in it");
    assert!(polled_after_approval(100, 30, [0, 500]).await, "its author is pushed again");
}

#[tokio::test]
async fn a_late_approval_reaches_the_poll_of_a_reader_who_was_away() {
    for age in [10, 100] {
        assert!(polled_after_approval(age, 1, [500, 500]).await, "a post of {age} days");
    }
}

#[tokio::test]
async fn since_takes_a_time_or_the_readers_own_token() {
    let site = Site::start().await;
    let user = site.user("a");
    user.write("before").await;
    site.drain().await;
    let mut since = encoded(&site.now().await.to_string());
    let after = user.post("/v1/posts", json!({ "text": "after" })).await.ok();
    site.drain().await;
    assert_eq!(user.poll(&mut since, 1).await, [id(&after)]);
    assert!(user.poll(&mut since, 1).await.is_empty());

    for foreign in [since.as_str(), "yesterday", "2030-06-10T20:00:00+08:00"] {
        let refusal = site.user("b").get(&format!("/v1/timeline?since={foreign}")).await;
        assert!(refusal.refused(400, "invalid_cursor").starts_with("since:"));
    }
    for extreme in ["-009999-01-03T00:00:00Z", "9999-12-30T00:00:00Z"] {
        let (found, _) = user.timeline(&format!("since={extreme}")).await;
        assert_eq!(found.len(), if extreme.starts_with('-') { 2 } else { 0 });
    }
}

#[tokio::test]
async fn a_conditional_poll_costs_two_units_and_sees_every_kind_of_change() {
    let site = Site::start().await;
    site.set_timeline(json!({ "push_max_followers": 1 })).await;
    let [reader, pushed, pulled] = ["reader", "pushed", "pulled"].map(|id| site.user(id));
    site.import_follows([("reader", "pushed"), ("reader", "pulled"), ("other", "pulled")]).await;
    let first = format!("/v1/posts/{}", pushed.write("first").await);
    site.user("stranger").write("t").await;
    let path = "/v1/timeline";

    site.assert_polled(&reader, path, "a pushed post", pushed.write("t")).await;
    site.assert_polled(&reader, path, "a pulled post", pulled.write("t")).await;
    site.assert_polled(&reader, path, "an own post", reader.write("t")).await;
    site.assert_polled(&reader, path, "an edit", pushed.patch(&first, json!({ "text": "u" })))
        .await;
    site.assert_polled(&reader, path, "a deletion", pushed.delete(&first)).await;
    site.assert_polled(&reader, path, "a rename", pushed.patch("/v1/me", json!({ "name": "N" })))
        .await;
    site.assert_polled(&reader, path, "a follow", reader.follow("stranger")).await;
    site.assert_polled(&reader, path, "an unfollow", reader.unfollow("pulled")).await;
    site.assert_polled(&reader, path, "a block", pushed.put("/v1/blocks/reader")).await;
}
