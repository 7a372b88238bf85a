use serde_json::json;

use crate::support::{Site, ids};

async fn report(site: &Site, user: &str, item: &str) {
    site.file_report(user, item).await;
    site.catch_up().await;
}

#[tokio::test]
async fn reports_count_once_each_and_enough_hold_an_item_until_a_person_clears_it() {
    let site = Site::with(|options| options.faults = Some(1)).await;
    site.establish(&["a", "b", "c", "d", "e", "f", "g"]).await;
    site.add_section("tea").await;
    let author = site.user("author");
    let post = author.write_in("tea", "t").await;
    site.drain().await;
    site.user("fan").like(&post).await;
    let standing = async || {
        let listed = site.anonymous.all("/v1/feed?sort=new").await.len();
        json!([
            site.status(&post).await,
            listed,
            site.queue().await.len(),
            author.get("/v1/me/points").await.ok()["today"]
        ])
    };
    for user in ["a", "a", "a", "b"] {
        report(&site, user, &post).await;
    }
    assert_eq!(standing().await, json!(["published", 1, 1, 7]));
    assert_eq!(author.read_post(&post).await.get("moderation"), None);
    report(&site, "c", &post).await;
    assert_eq!(standing().await, json!(["held", 0, 1, 1]));
    assert_eq!(
        site.case(&post).await["reports"][2],
        json!({ "user": "c", "category": "spam", "note": "c" })
    );
    assert_eq!(author.all("/v1/me/notifications").await[0]["reasons"][0]["kind"], "reports");
    report(&site, "c", &post).await;

    site.decide(&post, 1, None).await;
    for user in ["a", "d", "e", "f"] {
        report(&site, user, &post).await;
    }
    assert_eq!(standing().await, json!(["published", 1, 0, 7]));
    assert_eq!(site.audited().await, ["hold_reported", "approve"]);

    // An edit opens it to reports again, and another does not get it out of their hold.
    for (text, reporter) in [("second", Some("g")), ("third", None)] {
        author.patch(&format!("/v1/posts/{post}"), json!({ "text": text })).await.ok();
        site.drain().await;
        if let Some(user) = reporter {
            report(&site, user, &post).await;
        }
        assert_eq!(standing().await, json!(["held", 0, 1, 1]));
    }
}

#[tokio::test]
async fn comments_and_names_are_reported_too_but_not_ones_own_or_what_is_hidden() {
    let site = Site::with_lists().await;
    site.establish(&["a"]).await;
    site.set_policy(json!({ "reports_to_hold": 1 })).await;
    let author = site.user("author");
    let (post, hidden) = (author.write("t").await, author.write("forbidden").await);
    author.patch("/v1/me", json!({ "name": "Mao" })).await.ok();
    site.drain().await;
    let comment = author.comment(&post, None, "t").await;
    site.drain().await;
    let about = |item: &str| json!({ "item": item, "category": "abuse" });
    author.post("/v1/reports", about(&post)).await.refused(422, "cannot_report_self");
    for item in [hidden.as_str(), "name:nobody"] {
        site.user("a").post("/v1/reports", about(item)).await.refused(404, "item_not_found");
    }
    for item in [comment.as_str(), "name:author"] {
        report(&site, "a", item).await;
    }
    assert_eq!(ids(&site.queue().await), [comment.as_str(), "name:author"]);
    let read = site.anonymous.read_post(&post).await;
    assert_eq!(json!([read["comment_count"], read["author"]["name"]]), json!([0, null]));
}

#[tokio::test]
async fn new_accounts_queue_an_item_and_only_established_members_hide_it() {
    let site = Site::start().await;
    site.establish(&["x", "y", "z"]).await;
    let post = site.user("author").write("t").await;
    // A week less a day is not enough.
    site.user("recent").get("/v1/me").await.ok();
    site.drain().await;
    site.skip(jiff::SignedDuration::from_hours(6 * 24)).await;

    for user in ["a", "b", "c", "d", "e", "recent", "x", "y"] {
        report(&site, user, &post).await;
    }
    assert_eq!(site.status(&post).await, "published");
    assert_eq!(ids(&site.queue().await), [post.as_str()]);
    report(&site, "z", &post).await;
    assert_eq!(site.status(&post).await, "held");
}

#[tokio::test]
async fn a_site_whose_host_vouches_for_every_account_can_count_them_all() {
    let site = Site::start().await;
    site.set_policy(json!({ "established_after_days": 0 })).await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    for user in ["a", "b", "c"] {
        report(&site, user, &post).await;
    }
    assert_eq!(site.status(&post).await, "held");
}
