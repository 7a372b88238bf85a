use serde_json::json;

use super::DESK;
use crate::support::Site;

#[tokio::test]
async fn a_timed_ban_stops_writing_until_it_ends_and_a_permanent_one_hides_what_was_written() {
    let site = Site::start().await;
    site.add_section("tea").await;
    let (user, other, moderator) = (site.user("阿毛"), site.user("other"), site.moderator());
    let path = format!("{DESK}/bans/阿毛");
    user.patch("/v1/me", json!({ "name": "Mao" })).await.ok();
    let (own, thread) = (user.write_in("tea", "t").await, other.write("t").await);
    site.drain().await;
    let comment = user.comment(&thread, None, "t").await;
    let visible = async || {
        site.catch_up().await;
        let mut seen = vec![json!(other.get("/v1/users/阿毛").await.ok()["name"] == "Mao")];
        for path in [
            format!("/v1/posts/{own}"),
            format!("/v1/posts/{own}/thread"),
            format!("/v1/comments/{comment}"),
        ] {
            seen.push(json!(other.get(&path).await.status == 200));
        }
        for list in
            ["/v1/feed?sort=new", "/v1/users/阿毛/posts", &format!("/v1/posts/{thread}/comments")]
        {
            seen.push(json!(!site.anonymous.all(list).await.is_empty()));
        }
        seen
    };

    moderator
        .put_json(&path, json!({ "until": "2030-06-11T00:00:00Z", "reason": "Cool off." }))
        .await
        .ok();
    let text = json!({ "text": "t" });
    for reply in [
        user.post("/v1/posts", text.clone()).await,
        user.patch(&format!("/v1/posts/{own}"), json!({ "text": "u" })).await,
        user.post(&format!("/v1/posts/{thread}/comments"), text.clone()).await,
        user.patch(&format!("/v1/comments/{comment}"), text.clone()).await,
        user.put(&format!("/v1/posts/{thread}/like")).await,
        user.put("/v1/following/other").await,
        user.patch("/v1/me", json!({ "name": "New" })).await,
        user.post("/v1/reports", json!({ "item": thread, "category": "spam" })).await,
    ] {
        assert_eq!(
            reply.refused(403, "banned"),
            "user: you are banned until 2030-06-11T00:00:00Z: Cool off."
        );
    }
    assert_eq!(
        (visible().await, moderator.all(&format!("{DESK}/bans")).await.len()),
        (vec![json!(true); 7], 1)
    );
    site.set_clock("2030-06-11T00:00:00Z").await;
    user.like(&thread).await;
    assert!(moderator.all(&format!("{DESK}/bans")).await.is_empty());

    moderator.put_json(&path, json!({ "reason": "Spam." })).await.ok();
    assert_eq!(visible().await, vec![json!(false); 7]);
    assert_eq!(user.read_post(&own).await["text"], "t");
    moderator.delete(&path).await.ok();
    assert_eq!(visible().await, vec![json!(true); 7]);
    assert_eq!(site.audited().await, ["ban", "ban", "unban"]);
    other.put_json(&path, json!({ "reason": "r" })).await.refused(403, "role_required");
    moderator
        .put_json(&path, json!({ "reason": "r", "until": "2030-01-01T00:00:00Z" }))
        .await
        .refused(422, "invalid_time");
}

#[tokio::test]
async fn a_notice_whose_actors_are_all_banned_is_not_shown() {
    let site = Site::start().await;
    let spammers = ["1", "2", "3", "4", "5"];
    for spammer in spammers {
        site.user(spammer).follow("a").await;
    }
    site.drain().await;
    for spammer in spammers {
        let ban = json!({ "reason": "spam", "hide_content": true });
        site.moderator().put_json(&format!("{DESK}/bans/{spammer}"), ban).await.ok();
    }
    site.catch_up().await;
    assert_eq!(site.user("a").all("/v1/me/notifications").await, Vec::<serde_json::Value>::new());
}
