//! What a rush of comments costs, and what it leaves alone.

use futures::{StreamExt, stream};
use serde_json::{Value, json};

use super::{Story, likes, named, remark, with};
use crate::{
    budgets::{regulars, round_trips, slow_site, within},
    runner::call_as,
    support::{Caller, Site, TALLY_QUEUES, id, ids, teahouse},
};

impl Story {
    /// Ten comments from each of `users`, taking turns. Returns their IDs and their cost.
    async fn busy(&self, users: usize, comment: Value) -> (Vec<String>, Value) {
        let (crowd, mut said) = (regulars(&self.site, users).await, Vec::new());
        // Keys fix the IDs, and so the shards.
        let say = async |(nth, user): (usize, &Caller)| {
            let key = format!("{} {nth}", comment["text"]);
            id(&user.post_with_key(&self.list, &key, comment.clone()).await.ok())
        };
        let saying =
            stream::iter(crowd.iter().cycle().take(10 * users).enumerate()).map(say).buffered(8);
        let meter = self.site.metered(async { said = saying.collect().await }).await;
        (said, meter)
    }

    async fn queries_for_a_page(&self) -> f64 {
        self.site.catch_up().await;
        let page = self.site.metered(self.site.anonymous.get(&self.list)).await;
        // Besides the level, the allowed hosts, the site's state, the post, and the list's state.
        page["dynamodb_calls"].as_f64().unwrap() - 5.0
    }
}

#[tokio::test]
async fn budgets_of_a_rush_in_a_circle_and_of_its_pages() {
    let story = Story::on(Site::with(|options| options.full_batches = TALLY_QUEUES).await).await;
    let (mut said, meter) = story.busy(100, json!({ "text": "t", "circle": "here" })).await;
    within("comment in a circle, write units", &meter["write_units"], said.len(), 13.0);
    within("comment, hottest key", &meter["hottest_key_write_units"], said.len(), 0.1);

    let mut oldest_first = story.listed("sort=old&limit=100").await;
    assert_eq!(story.listed("sort=old&limit=100&circle=here").await, oldest_first);
    oldest_first.reverse();
    assert_eq!(story.listed("limit=37").await, oldest_first);
    oldest_first.sort();
    said.sort();
    assert_eq!(oldest_first, said);

    let (site, reader) = (&story.site, story.site.user("regular0"));
    reader.put("/v1/mutes/someone").await.ok();
    site.catch_up().await;
    let refresh = site.metered(site.anonymous.get(&story.list)).await;
    within("anonymous comment page, read units", &refresh["read_units"], 1, 17.0);
    site.set_clock("2030-06-10T13:00:00Z").await;
    site.anonymous.get(&story.list).await.ok();
    site.set_clock("2030-06-10T13:00:00Z").await;
    assert_eq!(site.metered(site.anonymous.get(&story.list)).await["dynamodb_calls"], 0);
    site.catch_up().await;
    let signed_in = site.metered(reader.get(&story.list)).await;
    within("signed-in comment page, read units", &signed_in["read_units"], 1, 20.0);
}

#[tokio::test]
async fn budgets_of_the_pages_of_an_ordinary_thread() {
    let story = Story::start().await;
    story.import((0..60).map(|n| remark(n, 90 - n)).chain((0..30).flat_map(|n| likes(n, 2)))).await;
    story.site.rank().await;
    let (site, member) = (&story.site, story.site.user("fan0"));
    member.put("/v1/mutes/someone").await.ok();
    for (sort, extra) in [("new", 0.0), ("old", 0.0), ("hot", 12.0)] {
        for (reader, budget) in [(&member, 8.0), (&site.anonymous, 5.0)] {
            site.catch_up().await;
            let page = async {
                let page = reader.get(&format!("{}?sort={sort}", story.list)).await.ok();
                assert_eq!(page["items"].as_array().unwrap().len(), 20);
            };
            let units = &site.metered(page).await["read_units"];
            within(&format!("`{sort}` page, read units"), units, 1, budget + extra);
        }
    }
}

#[tokio::test]
async fn budgets_of_a_signed_in_page_in_round_trips() {
    let story = Story::on(slow_site().await).await;
    story.import((0..25).map(|n| remark(n, 30 - n)).chain((0..5).flat_map(|n| likes(n, 1)))).await;
    story.site.rank().await;
    let users = regulars(&story.site, 3).await;
    for sort in ["new", "hot"] {
        let reading = async |n: usize| {
            story.site.catch_up().await;
            users[n].get(&format!("{}?sort={sort}", story.list)).await.ok();
        };
        let trips = round_trips(&story.site, "comment-read", reading).await;
        within("signed-in comment page, round trips", &trips, 1, 3.0);
    }
}

#[tokio::test]
async fn budgets_of_a_page_of_your_own_comments_in_round_trips() {
    let story = Story::on(slow_site().await).await;
    let users = regulars(&story.site, 3).await;
    for user in &users {
        story.say(user, json!({ "text": "mine" })).await;
    }
    story.site.catch_up().await;
    let reading = async |n: usize| assert_eq!(users[n].all("/v1/me/comments").await.len(), 1);
    let trips = round_trips(&story.site, "comment-read", reading).await;
    within("own comments, round trips", &trips, 1, 3.0);
}

#[tokio::test]
async fn only_a_large_list_in_a_rush_is_spread_and_it_stays_exact_under_faults() {
    let site = Site::with(|it| (it.faults, it.full_batches) = (Some(3), TALLY_QUEUES)).await;
    let story = Story::on(site).await;
    let parent = story.say(&story.site.user("a"), json!({ "text": "first" })).await;
    story.site.drain().await;
    let (mut replies, meter) = story.busy(15, json!({ "text": "t", "parent_id": parent })).await;
    assert!(
        meter["write_units_by_kind"]["ReactionViewsTable/Cards replies"].as_f64() >= Some(150.0)
    );
    assert!(meter["hottest_key_write_units"].as_f64() < Some(100.0), "{meter}");

    for reply in replies.drain(..10) {
        story.remove(&reply).await;
    }
    story.site.catch_up().await;
    let reader = &story.site.anonymous;
    let mut listed = ids(&reader.all(&format!("/v1/comments/{parent}/replies?limit=9")).await);
    let top = &reader.all(&format!("{}?replies=3", story.list)).await[0];
    // A short page leaves more to its cursor.
    let (inline, cursor) = (
        top["replies"]["items"].as_array().unwrap(),
        top["replies"]["next_cursor"].as_str().unwrap(),
    );
    let rest =
        reader.rest(&format!("/v1/comments/{parent}/replies"), Some(cursor.to_owned())).await;
    assert_eq!([ids(inline), ids(&rest)].concat(), listed);
    assert_eq!(top["reply_count"], 140);
    listed.sort();
    replies.sort();
    assert_eq!(listed, replies);
}

#[tokio::test]
async fn a_quiet_thread_is_one_query_a_page_whatever_its_size() {
    let story = Story::on(Site::with(|options| options.full_batches = TALLY_QUEUES).await).await;
    story.busy(3, json!({ "text": "a flurry" })).await;
    story.import((0..200).map(|n| remark(n, 300 - n))).await;
    story.say(&story.site.user("a"), json!({ "text": "a straggler" })).await;
    assert_eq!(story.queries_for_a_page().await, 1.0);
    story.site.skip(jiff::SignedDuration::from_mins(2)).await;
    story.busy(1, json!({ "text": "a rush" })).await;
    assert_eq!(story.queries_for_a_page().await, 16.0);
}

#[tokio::test]
async fn a_backlog_of_comments_holds_up_no_post_and_shows_in_the_metrics() {
    let story = Story::on(Site::with(|_| {}).await).await;
    let (site, stack) = (&story.site, story.site.stack.as_ref().unwrap());
    site.add_section("news").await;
    story.import([with(remark("held", 1), "status", "held")]).await;
    stack.hold_queue(Some("CommentScreenQueue"));
    let user = site.user("a");
    let comment = story.say(&user, json!({ "text": "waiting" })).await;
    user.write_in("news", "through").await;
    let published = async {
        while user.all("/v1/feed?sort=new").await.is_empty() {
            tokio::time::sleep(std::time::Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(std::time::Duration::from_secs(300), published).await.unwrap();
    assert_eq!(user.get(&format!("/v1/comments/{comment}")).await.ok()["status"], "pending");

    site.skip(jiff::SignedDuration::from_mins(10)).await;
    stack.hold_queue(None);
    site.drain().await;
    user.put(&format!("/v1/comments/{comment}/like")).await.ok();
    user.post(&story.list, json!({ "text": "t", "parent_id": named("absent") }))
        .await
        .refused(404, "parent_not_found");
    site.drain().await;
    site.skip(jiff::SignedDuration::from_mins(4)).await;
    site.rank().await;
    let metric = async |name: &str| {
        site.anonymous.get("/_local/metrics").await.ok()[name][name].as_f64().unwrap()
    };
    assert_eq!(metric("CommentAccepted").await, 1.0);
    assert!(metric("CommentVisibleAfter").await >= 600.0);
    for hit in [0.0, 1.0] {
        site.set_clock("2030-06-10T13:00:00Z").await;
        site.anonymous.get(&story.list).await.ok();
        assert_eq!(metric("CommentCacheHit").await, hit);
    }
}

#[tokio::test]
async fn redrive_publishes_a_comment_whose_screening_kept_failing() {
    let story = Story::start().await;
    let (site, stack) = (&story.site, story.site.stack.as_ref().unwrap());
    stack.hold_queue(Some("CommentScreenQueue"));
    let comment = story.say(&site.user("a"), json!({ "text": "t" })).await;
    // To this release, an item from a later one is unreadable.
    let key = json!({ "pk": { "S": format!("comment#{comment}") }, "sk": { "S": "comment" } });
    let table = async |operation: &str, field: &str, value: Value| {
        let request = json!({ "TableName": "ReactionsTable", field: value });
        call_as(site, "import", &format!("DynamoDB_20120810.{operation}"), request).await.ok()
    };
    let item = table("GetItem", "Key", key).await["Item"].clone();
    table("PutItem", "Item", with(item.clone(), "format", json!({ "N": "99" }))).await;
    stack.hold_queue(None);
    site.anonymous.post("/_local/drain", json!({})).await.ok();
    table("PutItem", "Item", item).await;

    let redrive = async |token: Option<String>, flags: &[&str]| {
        let mut command = teahouse(&["redrive", "--url", site.url(), "--token", &token.unwrap()]);
        let output = command.args(flags).output().await.unwrap();
        site.anonymous.post("/_local/drain", json!({})).await.ok();
        (
            output.status.success(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    let (succeeded, message) = redrive(site.user("a").token, &[]).await;
    assert!(!succeeded && message.contains("needs `operator`"), "{message}");
    let (succeeded, message) = redrive(site.operator().token, &["--queue", "nothing"]).await;
    assert!(!succeeded && message.contains("CommentScreenDeadLetters"), "{message}");
    for (flags, report, visible) in [
        // The relay could not read the two changes to the item either.
        (
            &["--dry-run"][..],
            "CommentScreenDeadLetters: 1 found, 0 sent back\nStreamDeadLetters: 2 found, 0 sent back\n",
            404,
        ),
        (&["--queue", "commentscreen"], "CommentScreenDeadLetters: 1 found, 1 sent back\n", 200),
        (&["--queue", "commentscreen"], "No dead letters.\n", 200),
    ] {
        assert_eq!(redrive(site.operator().token, flags).await, (true, report.to_owned()));
        assert_eq!(site.user("b").get(&format!("/v1/comments/{comment}")).await.status, visible);
    }
}
