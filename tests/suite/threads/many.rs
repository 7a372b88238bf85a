//! Many threads at once: their counts, and their latest comments.

use serde_json::json;

use super::{Story, answer, named, remark, with};
use crate::support::{Site, encoded, id, ids};

#[tokio::test]
async fn an_index_page_gets_its_counts_in_the_order_asked() {
    let story = Story::start().await;
    story.import([remark("first", 2), answer("re", "first", 1)]).await;
    let site = &story.site;
    let article = json!({ "url": "https://news.example/茶/", "title": "Tea" });
    let bound = id(&site.service().put_json("/v1/threads", article).await.ok());
    site.drain().await;
    site.user("a").comment(&bound, None, "t").await;
    site.catch_up().await;

    let (spelling, unbound) =
        ("http://www.news.example/%e8%8c%b6?from=timeline", "https://news.example/b");
    let path =
        format!("/v1/threads/counts?url={}&external_id=story&url={unbound}", encoded(spelling));
    let expected = |story: u8| {
        json!({ "items": [
            { "url": spelling, "external_id": null, "comment_count": 1 },
            { "url": null, "external_id": "story", "comment_count": story },
            { "url": unbound, "external_id": null, "comment_count": 0 },
        ]})
    };
    assert_eq!(site.anonymous.get(&path).await.ok(), expected(2));
    site.operator().delete(&format!("/v1/posts/{}", story.post)).await.ok();
    site.catch_up().await;
    assert_eq!(site.anonymous.get(&path).await.ok(), expected(0));

    let many =
        |count: usize| format!("/v1/threads/counts?{}", vec!["external_id=x"; count].join("&"));
    assert_eq!(site.anonymous.get(&many(100)).await.ok()["items"][99]["comment_count"], 0);
    for bad in [many(0), many(101), "/v1/threads/counts?url=nonsense".to_owned()] {
        site.anonymous.get(&bad).await.refused(400, "invalid_query");
    }
}

#[tokio::test]
async fn the_latest_comments_are_those_that_anyone_may_read_newest_first() {
    let story = Story::on(Site::with(|options| options.faults = Some(5)).await).await;
    let site = &story.site;
    // They arrive out of order, as an import's do.
    for ages in [30..60, 0..30] {
        story.import(ages.map(|n| remark(n, n + 10))).await;
    }
    story.import([answer("re", 0, 5), with(remark("held", 1), "status", "held")]).await;
    let doomed = site.user("a").write("t").await;
    site.drain().await;
    site.user("b").comment(&doomed, None, "t").await;
    site.drain().await;
    site.operator().delete(&format!("/v1/posts/{doomed}")).await.ok();
    story.remove(&named(0)).await;
    site.operator()
        .put_json("/v1/admin/moderation/bans/by%201", json!({ "reason": "r" }))
        .await
        .ok();
    site.catch_up().await;

    let expected = Vec::from_iter([named("re")].into_iter().chain((2..60).map(named)));
    assert_eq!(ids(&site.anonymous.all("/v1/comments?limit=7").await), expected);
    assert_eq!(ids(&site.user("by held").all("/v1/comments").await), expected);
    site.verified().await;
}
