use futures::{StreamExt, stream};
use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::{
    budgets::{regulars, round_trips, slow_site, within},
    support::{Caller, Site, TALLY_QUEUES, id, ids},
};

const INBOX: &str = "/v1/me/notifications";

/// Each as its kind, its count and its actors.
async fn digest(user: &Caller) -> Vec<String> {
    let line = |it: &Value| {
        let actors = it["actors"].as_array().map(|actors| ids(actors)).unwrap_or_default();
        format!("{} {} {}", it["kind"].as_str().unwrap(), it["count"], actors.join(","))
    };
    user.all(&format!("{INBOX}?limit=2")).await.iter().map(line).collect()
}

async fn unread(user: &Caller) -> u64 {
    let count = user.get(&format!("{INBOX}/unread")).await.ok()["count"].as_u64().unwrap();
    assert_eq!(
        user.all(INBOX).await.iter().filter(|it| it["unread"] == true).count() as u64,
        count
    );
    count
}

#[tokio::test]
async fn each_kind_arrives_once_under_faults_and_nobody_hears_of_themselves() {
    let site = Site::with(|options| options.faults = Some(3)).await;
    let [author, friend, mao] = ["author", "friend", "阿毛"].map(|id| site.user(id));
    let post = author
        .post(
            "/v1/posts",
            json!({ "text": "**问**阿毛好", "mentions": ["阿毛", "author", "阿毛"] }),
        )
        .await
        .ok();
    assert_eq!(post["mentions"], json!(["阿毛", "author"]));
    let post = id(&post);
    site.drain().await;
    let reply = json!({ "text": "hello", "mentions": ["author", "阿毛"] });
    let reply = id(&friend.post(&format!("/v1/posts/{post}/comments"), reply).await.ok());
    site.drain().await;
    author.comment(&post, None, "my own").await;
    for user in [&author, &friend, &mao] {
        user.like(&post).await;
    }
    site.drain().await;
    mao.follow("author").await;
    site.drain().await;

    assert_eq!(digest(&author).await, ["follow 1 阿毛", "like 2 阿毛,friend", "reply 1 friend"]);
    assert_eq!(digest(&mao).await, ["mention 1 friend", "mention 1 author"]);
    assert!(digest(&friend).await.is_empty());
    let mentions = mao.all(INBOX).await;
    assert_eq!(
        [&mentions[0]["comment_id"], &mentions[0]["post_id"], &mentions[1]["excerpt"]],
        [&reply, &post, "问阿毛好"]
    );

    let crowd = json!({ "text": "t", "mentions": Vec::from_iter((0..11).map(|n| n.to_string())) });
    author.post("/v1/posts", crowd).await.refused(422, "too_many_mentions");
}

#[tokio::test]
async fn what_is_taken_back_deleted_muted_or_blocked_is_not_told() {
    let site = Site::start().await;
    let [author, a, b, c] = ["author", "a", "b", "c"].map(|id| site.user(id));
    let post = author.write("t").await;
    let mut replies = Vec::new();
    for user in [&a, &b, &c] {
        site.drain().await;
        user.like(&post).await;
        site.drain().await;
        replies.push(user.comment(&post, None, "t").await);
    }
    site.drain().await;
    assert_eq!(digest(&author).await, ["reply 1 c", "reply 1 b", "reply 1 a", "like 3 c,b,a"]);

    author.put("/v1/mutes/a").await.ok();
    b.put("/v1/blocks/author").await.ok();
    assert_eq!(
        (digest(&author).await, unread(&author).await),
        (vec!["reply 1 c".into(), "like 1 c".into()], 2)
    );
    c.delete(&format!("/v1/comments/{}", replies[2])).await.ok();
    c.unlike(&post).await;
    site.drain().await;
    assert_eq!((digest(&author).await.len(), unread(&author).await), (0, 0));

    author.delete("/v1/mutes/a").await.ok();
    assert_eq!(digest(&author).await, ["reply 1 a", "like 1 a"]);
    author.delete(&format!("/v1/posts/{post}")).await.ok();
    assert!(digest(&author).await.is_empty());
}

#[tokio::test]
async fn only_news_is_unread() {
    let site = Site::start().await;
    let [author, a, b] = ["author", "a", "b"].map(|id| site.user(id));
    let mark_all = async || {
        site.drain().await;
        crate::support::Reply::to(author.request(reqwest::Method::POST, &format!("{INBOX}/read")))
            .await
            .ok();
    };
    let post = author.write("t").await;
    site.drain().await;
    a.like(&post).await;
    site.drain().await;
    let shown = author.get(INBOX).await.ok();
    b.follow("author").await;
    site.drain().await;
    assert_eq!(unread(&author).await, 2);
    author.post(&format!("{INBOX}/read"), json!({ "through": shown["as_of"] })).await.ok();
    assert_eq!(unread(&author).await, 1);

    mark_all().await;
    a.unlike(&post).await;
    site.drain().await;
    a.like(&post).await;
    site.import_follows([("imported", "author")]).await;
    site.drain().await;
    assert_eq!(unread(&author).await, 0);
    b.like(&post).await;
    site.drain().await;
    assert_eq!(unread(&author).await, 1);

    // A reply that is approved days later, and a report that is settled after it was dated.
    site.operator().put_json("/v1/admin/moderation/policy", json!({ "review": "all" })).await.ok();
    let held = a.comment(&post, None, "t").await;
    site.drain().await;
    site.set_clock("2030-06-11T00:02:00Z").await;
    mark_all().await;
    site.settle().await;
    assert_eq!(unread(&author).await, 1);
    site.skip(SignedDuration::from_hours(100)).await;
    mark_all().await;
    let approval = json!({ "action": "approve", "items": [{ "id": held, "revision": 1 }] });
    site.operator().post("/v1/admin/moderation/decisions", approval).await.ok();
    site.drain().await;
    assert_eq!((unread(&author).await, unread(&a).await), (1, 2));

    site.skip(SignedDuration::from_hours(24 * 102)).await;
    a.unlike(&post).await;
    site.drain().await;
    assert!(site.rows().await.iter().all(|(_, row)| row["type"]["S"] != "notification"));
}

#[tokio::test]
async fn budgets_of_a_spike_of_notifications() {
    let site = Site::with(|options| options.full_batches = TALLY_QUEUES).await;
    let post = &site.user("author").write("t").await;
    let crowd = regulars(&site, 192).await;
    let path = &format!("/v1/posts/{post}/comments");
    let spike = async {
        stream::iter(&crowd)
            .for_each_concurrent(8, async |user| {
                user.like(post).await;
                user.follow("author").await;
            })
            .await;
        site.drain().await;
        let comment = json!({ "text": "t", "mentions": ["star"] });
        stream::iter(&crowd)
            .for_each_concurrent(8, async |user| drop(user.post(path, comment.clone()).await.ok()))
            .await;
    };
    let meter = site.metered(spike).await;
    within(
        "notification, write units",
        &meter["write_units_by_kind"]["ViewsTable notices"],
        4 * crowd.len(),
        0.1,
    );
    for (user, kinds) in [("author", 3), ("star", 1)] {
        let inbox = site.user(user).all(INBOX).await;
        assert_eq!(inbox.len(), kinds);
        for group in inbox {
            assert_eq!(
                (&group["count"], group["actors"].as_array().unwrap().len()),
                (&json!(192), 4),
                "{group}"
            );
        }
    }
}

#[tokio::test]
async fn budgets_of_a_page_of_notifications() {
    let site = slow_site().await;
    let (author, crowd) = (site.user("author"), regulars(&site, 21).await);
    let post = &author.write("t").await;
    site.drain().await;
    stream::iter(&crowd)
        .for_each_concurrent(8, async |user| drop(user.comment(post, None, "t").await))
        .await;
    within(
        "notifications, read units",
        &site.metered(author.get(INBOX)).await["read_units"],
        1,
        65.0,
    );
    let reading = async |_| drop(author.get(INBOX).await.ok());
    within(
        "notifications, round trips",
        &round_trips(&site, "notifications", reading).await,
        1,
        4.0,
    );
}
