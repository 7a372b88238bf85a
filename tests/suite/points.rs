use serde_json::json;

use crate::support::{Caller, Site};

/// Each entry as `day action count points`.
async fn ledger(user: &Caller) -> Vec<String> {
    let entries = user.all("/v1/me/points/ledger?limit=2").await;
    let line = |entry: &serde_json::Value| {
        ["day", "action", "count", "points"]
            .map(|field| entry[field].to_string().replace('"', ""))
            .join(" ")
    };
    entries.iter().map(line).collect()
}

async fn total(site: &Site, user: &str) -> i64 {
    site.anonymous.get(&format!("/v1/users/{user}")).await.ok()["points"].as_i64().unwrap()
}

#[tokio::test]
async fn a_day_is_previewed_capped_and_settled_once() {
    let site = Site::start().await;
    let (author, fan) = (site.user("author"), site.user("fan"));
    let mut post = String::new();
    for _ in 0..6 {
        post = author.write("t").await;
    }
    site.drain().await;
    fan.follow("author").await;
    for user in [&fan, &author] {
        user.like(&post).await;
        user.comment(&post, None, "t").await;
    }
    site.settle().await;
    let points = author.get("/v1/me/points").await.ok();
    assert_eq!((&points["total"], &points["today"]), (&json!(0), &json!(32)));
    assert!(ledger(&author).await.is_empty());

    site.set_clock("2030-06-11T00:10:00Z").await;
    tokio::join!(site.settle(), site.settle());
    site.settle().await;
    assert_eq!((total(&site, "author").await, total(&site, "fan").await), (32, 3));
    let day = [
        "comment 1 2",
        "comment_received 1 1",
        "followed 1 2",
        "like_received 1 1",
        "post 6 25",
        "visit 1 1",
    ];
    assert_eq!(ledger(&author).await, day.map(|entry| format!("2030-06-10 {entry}")));
}

#[tokio::test]
async fn toggling_mints_nothing_and_a_reversal_is_booked_on_its_own_day() {
    let site = Site::start().await;
    let (author, fan) = (site.user("author"), site.user("fan"));
    let post = author.write("t").await;
    site.drain().await;
    for _ in 0..5 {
        fan.unlike(&post).await;
        fan.like(&post).await;
        site.drain().await;
    }
    site.set_clock("2030-06-12T12:00:00Z").await;
    fan.unlike(&post).await;
    site.with_roles("m", &["moderator"]).delete(&format!("/v1/posts/{post}")).await.ok();
    site.settle().await;
    assert_eq!(total(&site, "author").await, 7);

    site.set_clock("2030-06-20T12:00:00Z").await;
    site.settle().await;
    assert_eq!(total(&site, "author").await, 1);
    let expected = [
        "2030-06-12 like_received -1 -1",
        "2030-06-12 post -1 -5",
        "2030-06-10 like_received 1 1",
        "2030-06-10 post 1 5",
        "2030-06-10 visit 1 1",
    ];
    assert_eq!(ledger(&author).await, expected);
}

#[tokio::test]
async fn an_authors_level_follows_their_settled_points_up_and_down() {
    let site = Site::start().await;
    let follow = |n| {
        json!({ "type": "follow", "follower": format!("fan{n}"), "followed": "star",
            "created_at": "2030-06-10T11:00:00Z" })
    };
    let batch = json!({ "records": Vec::from_iter((0..50).map(follow)), "with_points": true });
    site.service().post("/v1/import", batch).await.ok();
    let post = site.import_posts([("star", site.now().await)]).await.remove(0);
    let level = async || site.anonymous.read_post(&post).await["author"]["level"].clone();
    site.drain().await;
    assert_eq!(level().await, 1);

    site.set_clock("2030-06-11T01:00:00Z").await;
    site.settle().await;
    assert_eq!((total(&site, "star").await, level().await), (100, json!(2)));
    site.user("fan0").unfollow("star").await;
    site.drain().await;
    site.set_clock("2030-06-12T01:00:00Z").await;
    site.settle().await;
    assert_eq!((total(&site, "star").await, level().await), (98, json!(1)));
}

#[tokio::test]
async fn a_day_is_a_local_date_however_many_hours_it_has() {
    let site = Site::with(|options| options.timezone = "America/New_York".into()).await;
    let user = site.user("a");
    // The first and last minutes of a 25-hour day, and the first of the next.
    for now in ["2030-11-03T04:00:30Z", "2030-11-04T04:55:00Z", "2030-11-04T05:00:30Z"] {
        site.set_clock(now).await;
        user.write("t").await;
        site.settle().await;
    }
    assert_eq!(ledger(&user).await, ["2030-11-03 post 2 10", "2030-11-03 visit 1 1"]);
}

#[tokio::test]
async fn an_award_that_arrives_after_its_day_was_settled_still_counts_there() {
    let site = Site::start().await;
    site.user("a").write("t").await;
    site.drain().await;
    site.set_clock("2030-06-12T12:00:00Z").await;
    site.settle().await;
    let late = (0..30).map(|n| {
        json!({ "type": "post", "external_id": n.to_string(), "author": "a", "text": "t",
            "created_at": format!("2030-06-{:02}T01:00:00Z", 10 - n % 5) })
    });
    site.service()
        .post("/v1/import", json!({ "records": Vec::from_iter(late), "with_points": true }))
        .await
        .ok();
    site.settle().await;
    let user = site.anonymous.get("/v1/users/a").await.ok();
    assert_eq!((&user["points"], &user["level"]), (&json!(5 * 25 + 1), &json!(2)));
}
