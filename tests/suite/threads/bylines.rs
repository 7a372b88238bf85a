//! Cards copy their author's name, so a change must show at once and then be copied to them all.

use serde_json::{Value, json};

use super::{Story, remark, with};
use crate::{budgets::within, support::Site};

/// More comments by one author than one message of the job rewrites.
const COMMENTS: usize = 260;

impl Story {
    async fn names(&self) -> Vec<Value> {
        let comments = self.site.anonymous.all(&format!("{}?limit=100", self.list)).await;
        comments.iter().map(|it| it["author"]["name"].clone()).collect()
    }

    /// Waits until `expected` is listed, while the job that rewrites cards cannot run.
    async fn assert_names_without_the_job(&self, expected: &[Value], change: impl Future) {
        let stack = self.site.stack.as_ref().unwrap();
        stack.hold_queue(Some("ErasureQueue"));
        change.await;
        let listed = async {
            while self.names().await != expected {
                self.site.skip(jiff::SignedDuration::from_secs(5)).await;
            }
        };
        tokio::time::timeout(std::time::Duration::from_secs(120), listed).await.unwrap();
        stack.hold_queue(None);
        self.site.catch_up().await;
        assert_eq!(self.names().await, expected);
    }
}

#[tokio::test]
async fn a_rename_a_ban_and_an_erasure_show_before_and_after_the_cards_are_rewritten() {
    let story = Story::on(Site::with(|_| {}).await).await;
    story.import((0..COMMENTS).map(|n| with(remark(n, 5), "author", "prolific"))).await;
    let (site, author, operator) =
        (&story.site, story.site.user("prolific"), story.site.operator());
    let ban = "/v1/admin/moderation/bans/prolific";
    let renamed = vec![json!("Second Name"); COMMENTS];

    author.patch("/v1/me", json!({ "name": "First Name" })).await.ok();
    site.drain().await;
    let rename = author.patch("/v1/me", json!({ "name": "Second Name" }));
    story.assert_names_without_the_job(&renamed, rename).await;
    assert!(!site.stores("First Name").await);
    site.catch_up().await;
    let page = site.metered(site.anonymous.get(&story.list)).await;
    within("page after a rename, read units", &page["read_units"], 1, 5.0);

    story.assert_names_without_the_job(&[], operator.put_json(ban, json!({ "reason": "r" }))).await;
    story.assert_names_without_the_job(&renamed, operator.delete(ban)).await;
    site.verified().await;
    story.assert_names_without_the_job(&[], author.delete("/v1/me")).await;
    assert!(!site.stores("Second Name").await);
    site.verified().await;
}

#[tokio::test]
async fn a_page_shows_old_likes_however_many_the_reader_has_made_since() {
    let story = Story::start().await;
    story.import((0..130).map(|n| remark(n, 500 - n))).await;
    story.import((0..130).filter(|n| n % 10 != 0).flat_map(|n| super::likes(n, 1))).await;
    for sort in ["old", "new"] {
        for comment in story.site.user("fan0").all(&format!("{}?sort={sort}", story.list)).await {
            assert_eq!(comment["liked"], !comment["text"].as_str().unwrap().ends_with('0'));
        }
    }
}
