//! With no setting changed, one account floods nothing.

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::support::{Reply, Site};

/// Uses up the default burst of `action`, and expects a refusal soon after.
async fn floods_until_refused(site: &Site, action: &str, request: impl AsyncFn(usize) -> Reply) {
    let limit = &site.operator().get("/v1/admin/rate-limits").await.ok()[action];
    let burst = limit["burst"].as_u64().unwrap_or_else(|| panic!("{action} has no limit")) as usize;
    let start = site.now().await.to_string();
    for nth in 0..=burst + 1 {
        // The clock is put back, so that no token returns however slow the machine is.
        site.set_clock(&start).await;
        let reply = request(nth).await;
        if reply.status == 429 && nth >= burst {
            assert!(reply.refused(429, "rate_limited").contains(action));
            return;
        }
        reply.ok();
    }
    panic!("{action} was never refused");
}

#[tokio::test]
async fn posts_likes_follows_mutes_and_blocks_are_limited() {
    let site = Site::start().await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    let user = site.user("flooder");
    floods_until_refused(&site, "post", async |_| {
        user.post("/v1/posts", json!({ "text": "t" })).await
    })
    .await;
    let relations = [
        ("like", format!("/v1/posts/{post}/like")),
        ("follow", "/v1/following/b".to_owned()),
        ("mute", "/v1/mutes/b".to_owned()),
        ("block", "/v1/blocks/b".to_owned()),
    ];
    for (action, path) in relations {
        let again = async |_| {
            user.delete(&path).await.ok();
            user.put(&path).await
        };
        floods_until_refused(&site, action, again).await;
    }
}

#[tokio::test]
async fn clearing_a_name_or_an_avatar_in_between_does_not_escape_the_limit() {
    let site = Site::start().await;
    for field in ["name", "avatar_url"] {
        let user = site.user(field);
        let change = async |nth: usize| {
            user.patch("/v1/me", json!({ field: null })).await.ok();
            user.patch("/v1/me", json!({ field: format!("https://a.example/{nth}") })).await
        };
        floods_until_refused(&site, "edit", change).await;
    }
}

#[tokio::test]
async fn a_timeline_costs_no_more_however_many_the_reader_mutes() {
    let site = Site::start().await;
    let reader = site.user("reader");
    reader.follow("zoe").await;
    let post = site.user("zoe").write("t").await;
    let mute = |n: usize| json!({ "type": "tie", "user": "reader", "other": format!("muted{n}"), "mute": true });
    let mut costs = Vec::<Value>::new();
    for mutes in [0..410, 410..620] {
        site.import(mutes.map(mute)).await;
        site.drain().await;
        site.skip(SignedDuration::from_secs(5)).await;
        let reading = async { assert_eq!(reader.timeline("").await.0, [post.as_str()]) };
        costs.push(site.metered(reading).await["dynamodb_calls"].clone());
    }
    assert_eq!(costs[0], costs[1]);
}
