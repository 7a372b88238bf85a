//! What the host and staff publish is screened and can be reported, but no guess hides it.

use serde_json::json;

use crate::support::{Site, id, ids};

const HEADLINE: &str = "女性就业歧视调查：三成受访者被问婚育";

#[tokio::test]
async fn the_model_queues_the_hosts_headline_and_leaves_its_thread_open() {
    let site = Site::start().await;
    assert_eq!(site.check(HEADLINE).await["verdict"], "hold");
    let article = json!({ "external_id": "1", "title": HEADLINE });
    let article = id(&site.service().put_json("/v1/threads", article).await.ok());
    let notice = site.moderator().write(HEADLINE).await;
    let members = site.user("a").write(HEADLINE).await;
    site.drain().await;
    let answer = site.operator().comment(&article, None, HEADLINE).await;

    for item in [&article, &notice, &answer] {
        let case = site.case(item).await;
        assert_eq!([&case["status"], &case["review"]["stage"]], ["published", "flagged"]);
    }
    assert_eq!(site.status(&members).await, "held");
}

#[tokio::test]
async fn reports_queue_what_the_site_published_and_never_hide_it() {
    let site = Site::start().await;
    site.establish(&["a", "b", "c"]).await;
    let bound = json!({ "url": "https://news.example/1", "title": "Tea" });
    let bound = id(&site.service().put_json("/v1/threads", bound).await.ok());
    site.import([json!({ "type": "post", "external_id": "2", "url": "https://news.example/2",
        "author": "journalist", "title": "Tea", "created_at": "2030-01-01T00:00:00Z" })])
        .await;
    let imported = id(&site.anonymous.get("/v1/threads?external_id=2").await.ok()["post"]);
    let notice = site.service().write("Closed on Monday").await;
    site.moderator().patch("/v1/me", json!({ "name": "Mao" })).await.ok();
    site.drain().await;
    let answer = site.moderator().comment(&bound, None, "Be kind").await;
    site.drain().await;

    let items = [bound, imported, notice, answer, "name:mod".to_owned()];
    for item in &items {
        for user in ["a", "b", "c"] {
            site.file_report(user, item).await;
        }
        assert_eq!(site.status(item).await, "published", "{item}");
    }
    let queue = ids(&site.queue().await);
    assert!(items.iter().all(|item| queue.contains(item)), "{queue:?}");

    // A person can still take it down.
    site.decide(&items[0], 1, Some("spam")).await;
    assert_eq!(site.status(&items[0]).await, "rejected");
}

#[tokio::test]
async fn a_blocked_word_stops_staff_too_and_a_former_moderators_edit_is_a_members() {
    let site = Site::with_lists().await;
    let blocked = site.service().write("forbidden").await;
    let doubtful = site.moderator().write("dubious").await;
    assert_eq!(site.status(&blocked).await, "rejected");
    assert_eq!(site.status(&doubtful).await, "published");

    let edit = json!({ "text": "more dubious" });
    site.user("mod").patch(&format!("/v1/posts/{doubtful}"), edit).await.ok();
    assert_eq!(site.case(&doubtful).await["review"]["stage"], "held");
    assert_eq!(site.anonymous.read_post(&doubtful).await["text"], "dubious");
}

#[tokio::test]
async fn a_removed_publisher_can_delete_their_posts_in_the_section_but_not_edit_them() {
    let site = Site::start().await;
    let set_publishers = async |publishers: &[&str]| {
        let section =
            json!({ "name": "News", "who_may_post": "operators", "publishers": publishers });
        site.operator().put_json("/v1/admin/sections/news", section).await.ok();
    };
    set_publishers(&["writer"]).await;
    let writer = site.user("writer");
    let post = format!("/v1/posts/{}", writer.write_in("news", "t").await);
    writer.patch(&post, json!({ "text": "u" })).await.ok();

    set_publishers(&[]).await;
    writer.patch(&post, json!({ "text": "v" })).await.refused(403, "section_restricted");
    writer.delete(&post).await.ok();

    let article = json!({ "external_id": "1", "section": "news", "title": "Tea" });
    let article = id(&site.service().put_json("/v1/threads", article).await.ok());
    site.service().patch(&format!("/v1/posts/{article}"), json!({ "text": "Prices" })).await.ok();
}
