use serde_json::{Value, json};

use crate::support::{Site, ids};

async fn site_with_post() -> (Site, String) {
    let site = Site::start().await;
    let post = site.user("author").write("story").await;
    site.drain().await;
    (site, post)
}

#[tokio::test]
async fn comments_and_replies_are_listed_and_counted() {
    let (site, post) = site_with_post().await;
    let (a, b) = (site.user("a"), site.user("b"));
    let (first, second) = (a.comment(&post, None, "1").await, b.comment(&post, None, "2").await);
    site.drain().await;
    let replies =
        [b.comment(&post, Some(&first), "1.1").await, a.comment(&post, Some(&first), "1.2").await];
    b.put(&format!("/v1/comments/{first}/like")).await.ok();
    site.drain().await;

    let oldest_first = b.all(&format!("/v1/posts/{post}/comments?sort=old&limit=1")).await;
    assert_eq!(ids(&oldest_first), [first.clone(), second.clone()]);
    assert_eq!(
        ids(&b.all(&format!("/v1/posts/{post}/comments?sort=new")).await),
        [second, first.clone()]
    );
    assert_eq!(ids(&b.all(&format!("/v1/comments/{first}/replies")).await), replies);
    let counts = ["reply_count", "like_count", "liked"].map(|field| oldest_first[0][field].clone());
    assert_eq!(counts, [json!(2), json!(1), json!(true)]);
    assert_eq!(b.read_post(&post).await["comment_count"], 4);
    assert_eq!(ids(&a.all("/v1/me/comments").await), [replies[1].clone(), first]);
}

#[tokio::test]
async fn a_deleted_comment_is_a_tombstone_while_it_leads_to_a_reply() {
    let (site, post) = site_with_post().await;
    let (user, thread) = (site.user("a"), format!("/v1/posts/{post}/comments"));
    let mut chain: Vec<String> = Vec::new();
    for text in ["top", "middle", "leaf"] {
        chain.push(user.comment(&post, chain.last().map(String::as_str), text).await);
        site.drain().await;
    }
    for comment in &chain[..2] {
        user.delete(&format!("/v1/comments/{comment}")).await.ok();
    }
    site.drain().await;

    let top = &site.anonymous.all(&thread).await[0];
    let shown = ["status", "author", "text", "html"].map(|field| top[field].clone());
    assert_eq!(shown, [json!("deleted"), Value::Null, Value::Null, Value::Null]);
    assert_eq!(
        ids(&site.anonymous.all(&format!("/v1/comments/{}/replies", chain[0])).await),
        chain[1..2]
    );
    assert_eq!(
        site.anonymous.all(&format!("/v1/comments/{}/replies", chain[1])).await[0]["text"],
        "leaf"
    );
    assert_eq!(user.read_post(&post).await["comment_count"], 1);

    user.delete(&format!("/v1/comments/{}", chain[2])).await.ok();
    site.catch_up().await;
    assert!(site.anonymous.all(&thread).await.is_empty());
}

#[tokio::test]
async fn a_reply_costs_the_same_at_any_depth() {
    let site = Site::start().await;
    let at = "2030-06-10T00:00:00Z";
    let comments = (1..=300).map(|n| {
        let on = if n == 1 { json!({ "post": "0" }) } else { json!({ "comment": (n - 1).to_string() }) };
        json!({ "type": "comment", "external_id": n.to_string(), "on": on, "author": "deep", "text": "re",
            "created_at": format!("2030-06-10T00:{:02}:{:02}Z", n / 60, n % 60) })
    });
    let post =
        json!({ "type": "post", "external_id": "0", "author": "a", "text": "t", "created_at": at });
    site.import([post].into_iter().chain(comments)).await;
    site.drain().await;
    let user = site.user("deep");
    let chain = user.all("/v1/me/comments?limit=100").await;
    let (post, chain) = (chain[0]["post_id"].as_str().unwrap(), ids(&chain));
    assert_eq!(chain.len(), 300);

    // A function's first request from a user also looks for their visit.
    user.comment(post, None, "first").await;
    let cost = async |parent: &str| {
        site.catch_up().await;
        site.metered(user.comment(post, Some(parent), "t")).await
    };
    // A reply to the top level costs more than either: it moves its parent in the hot list.
    let (deep, shallow) = (cost(&chain[0]).await, cost(&chain[298]).await);
    for figure in ["write_units", "read_units"] {
        assert_eq!(deep[figure], shallow[figure], "{figure}");
    }
}

#[tokio::test]
async fn a_reply_needs_a_parent_on_the_same_post() {
    let (site, post) = site_with_post().await;
    let user = site.user("a");
    let (elsewhere, comment) =
        (user.write("another").await, user.comment(&post, None, "here").await);
    site.drain().await;
    let reply = json!({ "text": "lost", "parent_id": comment });
    user.post(&format!("/v1/posts/{elsewhere}/comments"), reply)
        .await
        .refused(404, "parent_not_found");
}

#[tokio::test]
async fn only_its_author_edits_a_comment_and_a_moderator_may_delete_it() {
    let (site, post) = site_with_post().await;
    let path = format!("/v1/comments/{}", site.user("a").comment(&post, None, "tpyo").await);
    site.drain().await;
    let moderator = site.with_roles("m", &["moderator"]);
    moderator.patch(&path, json!({ "text": "mine" })).await.refused(403, "not_author");
    site.user("b").delete(&path).await.refused(403, "not_author");
    site.user("a").patch(&path, json!({ "text": "typo" })).await.ok();
    site.drain().await;
    assert_eq!(site.anonymous.get(&path).await.ok()["text"], "typo");
    assert_eq!(moderator.read_post(&post).await["comment_count"], 1);

    moderator.delete(&path).await.ok();
    site.catch_up().await;
    site.anonymous.get(&path).await.refused(404, "comment_not_found");
}
