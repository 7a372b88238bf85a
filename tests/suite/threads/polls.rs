//! Asking whether a thread has changed, and which comments have gone.

use serde_json::json;

use super::{Story, answer, named, remark};
use crate::{
    budgets::within,
    support::{Caller, Site},
};

impl Site {
    /// Checks that a poll is cheap before `change`, and that it gets the page after it.
    pub async fn assert_polled(
        &self,
        reader: &Caller,
        path: &str,
        what: &str,
        change: impl Future,
    ) {
        // A reader's first visit of a day changes their account, and so their tags.
        reader.get(path).await.ok();
        self.catch_up().await;
        let tag = reader.get(path).await.tag();
        self.catch_up().await;
        let poll = async { assert_eq!(reader.get_unless(path, &tag).await.status, 304, "{what}") };
        within(
            &format!("poll before {what}, read units"),
            &self.metered(poll).await["read_units"],
            1,
            2.0,
        );
        change.await;
        self.catch_up().await;
        let (polled, read) = (reader.get_unless(path, &tag).await, reader.get(path).await);
        assert_eq!(polled.status, 200, "{what}");
        assert_eq!(polled.body["items"], read.body["items"], "{what}");
    }
}

#[tokio::test]
async fn a_poll_costs_two_units_and_sees_every_kind_of_change() {
    for is_signed_in in [false, true] {
        let story = Story::start().await;
        story.import((0..6).map(|n| remark(n, 10 - n))).await;
        let site = &story.site;
        let reader = if is_signed_in { site.user("reader") } else { site.anonymous.clone() };
        let path = &format!("{}?replies=2", story.list);
        let comment = |n: u8| format!("/v1/comments/{}", named(n));
        let (other, operator) = (site.user("other"), site.operator());

        site.assert_polled(&reader, path, "a comment", other.comment(&story.post, None, "t")).await;
        let parent = named(0);
        site.assert_polled(
            &reader,
            path,
            "a reply",
            other.comment(&story.post, Some(&parent), "t"),
        )
        .await;
        site.assert_polled(&reader, path, "a like", other.put(&format!("{}/like", comment(1))))
            .await;
        let edit = json!({ "text": "edited" });
        site.assert_polled(&reader, path, "an edit", site.user("by 2").patch(&comment(2), edit))
            .await;
        site.assert_polled(&reader, path, "a deletion", story.remove(&named(3))).await;
        let name = json!({ "name": "Renamed" });
        site.assert_polled(&reader, path, "a rename", site.user("by 4").patch("/v1/me", name))
            .await;
        let ban = operator.put_json("/v1/admin/moderation/bans/by%204", json!({ "reason": "r" }));
        site.assert_polled(&reader, path, "a ban", ban).await;
        site.assert_polled(&reader, path, "an erasure", operator.delete("/v1/admin/users/by%205"))
            .await;
        site.assert_polled(&reader, path, "a lock", story.set(json!({ "locked": true }))).await;
        if is_signed_in {
            site.assert_polled(&reader, path, "a mute", reader.put("/v1/mutes/by%201")).await;
            site.assert_polled(&reader, path, "a block", other.put("/v1/blocks/reader")).await;
        }
    }
}

#[tokio::test]
async fn a_poll_by_an_articles_address_is_as_cheap_and_a_tag_fits_no_other_page() {
    let story = Story::start().await;
    story.import([remark("first", 1)]).await;
    let (site, reader) = (&story.site, story.site.user("reader"));
    let (path, author) = ("/v1/threads?external_id=story", site.user("a"));
    site.assert_polled(&reader, path, "a comment", author.comment(&story.post, None, "t")).await;

    let tag = reader.get(path).await.tag();
    assert_eq!(reader.get_unless(&format!("{path}&sort=old"), &tag).await.status, 200);
    reader
        .get_unless("/v1/threads?external_id=absent", &tag)
        .await
        .refused(404, "thread_not_found");
    site.operator().delete(&format!("/v1/posts/{}", story.post)).await.ok();
    site.catch_up().await;
    reader.get_unless(path, &tag).await.refused(404, "post_not_found");
}

#[tokio::test]
async fn a_client_that_slept_learns_which_comments_have_gone() {
    let story = Story::start().await;
    let names = ["kept", "deleted", "tombstone", "banned", "muted"];
    story
        .import(names.map(|it| remark(it, 9)).into_iter().chain([answer("re", "tombstone", 1)]))
        .await;
    let (site, reader) = (&story.site, story.site.user("reader"));
    let elsewhere = site.user("a").write("t").await;
    site.drain().await;
    let foreign = site.user("a").comment(&elsewhere, None, "t").await;
    story.remove(&named("deleted")).await;
    story.remove(&named("tombstone")).await;
    let ban = json!({ "reason": "r" });
    site.operator().put_json("/v1/admin/moderation/bans/by%20banned", ban).await.ok();
    reader.put("/v1/mutes/by%20muted").await.ok();
    site.catch_up().await;

    let route = format!("/v1/posts/{}/removed-comments?comments=", story.post);
    let path = format!("{route}{},{},{foreign}", names.map(named).join(","), named("re"));
    let gone = |count: usize| {
        let ids = names[1..=count].iter().map(named).chain([foreign.clone()]);
        json!({ "removed": Vec::from_iter(ids) })
    };
    assert_eq!(site.anonymous.get(&path).await.ok(), gone(3));
    assert_eq!(reader.get(&path).await.ok(), gone(4));
    reader.get(&format!("{route}nonsense")).await.refused(400, "invalid_query");
    site.operator().delete(&format!("/v1/posts/{}", story.post)).await.ok();
    site.catch_up().await;
    reader.get(&path).await.refused(404, "post_not_found");
}
