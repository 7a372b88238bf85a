use serde_json::json;
use teahouse_domain::PostId;

use super::archive;
use crate::support::{Site, id};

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
    assert!(site.ledger("author").await.is_empty());

    site.set_clock("2030-06-11T00:10:00Z").await;
    tokio::join!(site.settle(), site.settle());
    site.settle().await;
    assert_eq!((site.total("author").await, site.total("fan").await), (32, 3));
    let day = [
        "comment 1 2",
        "comment_received 1 1",
        "followed 1 2",
        "like_received 1 1",
        "post 6 25",
        "visit 1 1",
    ];
    assert_eq!(site.ledger("author").await, day.map(|entry| format!("2030-06-10 {entry}")));
    let own = author.get("/v1/me/points/ledger?limit=1").await.ok();
    assert_eq!(
        own["items"],
        json!([{ "day": "2030-06-10", "action": "comment", "count": 1, "points": 2 }])
    );
    for path in ["/v1/users/author/points", "/v1/users/author/points/ledger"] {
        fan.get(path).await.refused(403, "role_required");
    }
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
    assert_eq!(site.total("author").await, 7);

    site.set_clock("2030-06-20T12:00:00Z").await;
    site.settle().await;
    assert_eq!(site.total("author").await, 1);
    let expected = [
        "2030-06-12 like_received -1 -1",
        "2030-06-12 post -1 -5",
        "2030-06-10 like_received 1 1",
        "2030-06-10 post 1 5",
        "2030-06-10 visit 1 1",
    ];
    assert_eq!(site.ledger("author").await, expected);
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
    assert_eq!((site.total("star").await, level().await), (100, json!(2)));
    site.user("fan0").unfollow("star").await;
    site.drain().await;
    site.set_clock("2030-06-12T01:00:00Z").await;
    site.settle().await;
    assert_eq!((site.total("star").await, level().await), (98, json!(1)));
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
    assert_eq!(site.ledger("a").await, ["2030-11-03 post 2 10", "2030-11-03 visit 1 1"]);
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

#[tokio::test]
async fn what_a_removed_target_received_is_taken_back_once() {
    let site = Site::start().await;
    let (author, fan, other) = (site.user("author"), site.user("fan"), site.user("other"));
    let (post, kept) = (author.write("t").await, other.write("t").await);
    site.drain().await;
    let comment = author.comment(&kept, None, "t").await;
    fan.like(&post).await;
    site.settle_on(11).await;
    other.like(&post).await;
    fan.comment(&post, None, "t").await;
    fan.comment(&kept, Some(&comment), "t").await;
    fan.put(&format!("/v1/comments/{comment}/like")).await.ok();
    site.settle_on(12).await;
    assert_eq!(site.total("author").await, 1 + 5 + 2 + 3 + 2);

    for path in [format!("/v1/posts/{post}"), format!("/v1/comments/{comment}")] {
        site.operator().delete(&path).await.ok();
    }
    site.settle_on(13).await;
    fan.unlike(&post).await;
    site.settle_on(14).await;
    let taken_back =
        ["comment -1 -2", "comment_received -2 -2", "like_received -3 -3", "post -1 -5"];
    assert_eq!(site.ledger("author").await[..4], taken_back.map(|it| format!("2030-06-12 {it}")));
    // Those who commented keep their own awards.
    assert_eq!((site.total("author").await, site.total("fan").await), (1, 3 + 4));
}

#[tokio::test]
async fn a_target_that_is_published_again_gets_its_awards_again() {
    let site = Site::start().await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    site.user("fan").like(&post).await;
    site.settle_on(11).await;
    let head = json!({ "id": post, "author": "author", "created_at": "2030-06-10T12:00:00Z", "origin": "live" });
    for (version, change, day, total) in [(3, "post.removed", 12, 1), (4, "post.published", 13, 7)]
    {
        let detail = json!({ "id": "e", "version": version, "at": site.now().await,
            "trace_id": "0".repeat(32), "type": change, "data": head });
        assert!(site.deliver("tally", json!({ "detail": detail })).await);
        site.settle_on(day).await;
        assert_eq!(site.total("author").await, total);
    }
}

#[tokio::test]
async fn a_post_liked_on_many_days_stays_cheap_to_like_and_gives_every_day_back() {
    let site = Site::start().await;
    let post = json!({ "type": "post", "external_id": "p", "author": "a", "text": "t", "created_at": "2030-01-01T00:00:00Z" });
    site.import([post]).await;
    let like = |n: i32| {
        json!({ "type": "like", "user": format!("fan{n}"), "on": { "post": "p" },
            "created_at": format!("2030-{:02}-{:02}T12:00:00Z", 1 + n / 20, 1 + n % 20) })
    };
    let likes = json!({ "records": Vec::from_iter((0..60).map(like)), "with_points": true });
    site.service().post("/v1/import", likes).await.ok();
    let (post, fan) = (PostId::for_external(&"p".parse().unwrap()).to_string(), site.user("fan"));
    let meter = site.metered(fan.like(&post)).await;
    assert_eq!(meter["write_units_by_kind"]["ViewsTable post"], 2.0);
    site.settle_on(11).await;
    assert_eq!(site.total("a").await, 61);

    site.operator().delete(&format!("/v1/posts/{post}")).await.ok();
    site.settle_on(12).await;
    assert_eq!(
        (site.total("a").await, site.ledger("a").await[0].as_str()),
        (0, "2030-06-11 like_received -61 -61")
    );
}

#[tokio::test]
async fn what_is_imported_hidden_earns_nothing() {
    let site = Site::start().await;
    let created_at = "2030-06-01T00:00:00Z";
    for record in [
        json!({ "type": "post", "external_id": "p", "author": "a", "text": "t", "status": "deleted", "created_at": created_at }),
        json!({ "type": "like", "user": "fan", "on": { "post": "p" }, "created_at": created_at }),
    ] {
        let report = site
            .service()
            .post("/v1/import", json!({ "records": [record], "with_points": true }))
            .await
            .ok();
        assert!(!report.to_string().contains("refused"), "{report}");
    }
    site.settle().await;
    assert_eq!((site.total("a").await, site.ledger("a").await), (0, vec![]));
}

#[tokio::test]
async fn sharing_one_post_again_and_again_is_one_award() {
    let site = Site::start().await;
    let (original, sharer) = (site.user("author").write("t").await, site.user("sharer"));
    site.drain().await;
    let quote = json!({ "share_of": original, "text": "look" });
    let share = async || id(&sharer.post("/v1/posts", quote.clone()).await.ok());
    let mut shares = vec![share().await, share().await];
    site.settle_on(11).await;
    shares.push(share().await);
    for (share, day) in shares.iter().zip(12..) {
        site.drain().await;
        sharer.delete(&format!("/v1/posts/{share}")).await.ok();
        site.settle_on(day).await;
    }
    share().await;
    site.settle_on(15).await;
    let mut ledger = site.ledger("sharer").await;
    ledger.retain(|line| line.contains("share"));
    assert_eq!(ledger, ["2030-06-14 share 1 1", "2030-06-13 share -1 -1", "2030-06-10 share 1 1"]);
}

#[tokio::test]
async fn a_day_leaves_the_ledger_after_100_days_and_its_cap_still_holds() {
    let data = tempfile::tempdir().unwrap();
    let site = Site::with(|options| options.data = Some(data.path().into())).await;
    let (author, mut posts) = (site.user("author"), Vec::new());
    for _ in 0..6 {
        posts.push(author.write("t").await);
    }
    site.user("visitor").get("/v1/me").await.ok();
    site.settle_on(11).await;
    for (now, lines) in [("2030-09-18T12:00:00Z", 2), ("2030-09-19T12:00:00Z", 0)] {
        site.set_clock(now).await;
        assert_eq!(site.ledger("author").await.len(), lines);
    }

    // The visitor's row has expired by now, and the import makes it anew.
    site.set_clock("2031-01-01T12:00:00Z").await;
    assert_eq!(site.update_mode("settlement", "2030-06-10", "rerun").await["state"], "running");
    site.drain().await;
    assert_eq!(site.run("settlement", "2030-06-10").await["outcome"]["earners"], 1);
    let late = json!({ "type": "post", "external_id": "p", "author": "visitor", "text": "t", "created_at": "2030-06-10T01:00:00Z" });
    site.service().post("/v1/import", json!({ "records": [late], "with_points": true })).await.ok();
    for post in &posts[..2] {
        site.operator().delete(&format!("/v1/posts/{post}")).await.ok();
    }
    site.drain().await;
    // Nor does a day expire while settlement is away.
    site.user("visitor").get("/v1/me").await.ok();
    site.drain().await;
    site.set_clock("2032-01-01T12:00:00Z").await;
    site.settle().await;

    assert_eq!((site.total("author").await, site.total("visitor").await), (21, 7));
    let archived = archive(data.path());
    assert_eq!(
        archived["author"],
        ["2031-01-01 post -2 -5", "2030-06-10 post 6 25", "2030-06-10 visit 1 1"]
    );
    assert_eq!(
        archived["visitor"],
        ["2031-01-01 visit 1 1", "2030-06-10 post 1 5", "2030-06-10 visit 1 1"]
    );
}

#[tokio::test]
async fn a_day_that_comes_again_is_settled_again() {
    let site = Site::start().await;
    for total in [6, 11] {
        site.set_clock("2030-06-10T12:00:00Z").await;
        site.user("a").write("t").await;
        site.settle_on(11).await;
        assert_eq!(site.total("a").await, total);
    }
}
