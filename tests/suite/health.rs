//! The scheduled health check, and what the default template pays CloudWatch for.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use serde_json::{Value, json};

use crate::{
    runner::send_poison,
    support::Site,
    template::{resources, template},
};

impl Site {
    /// Runs the check without a drain, and gives the checks that are failing by its messages.
    pub async fn failing_checks(&self) -> BTreeSet<String> {
        self.stack.as_ref().unwrap().invoke("health", "{}".to_owned()).await.unwrap();
        let mut failing = BTreeSet::new();
        for notice in
            self.local("notices").await.iter().filter(|it| it["message"]["kind"] == "health")
        {
            let check = notice["message"]["check"].as_str().unwrap().to_owned();
            // Each failure and each recovery is announced once.
            assert!(match notice["topic"].as_str().unwrap() {
                "UrgentTopic" => failing.insert(check),
                _ => failing.remove(&check),
            });
        }
        failing
    }

    async fn failing_after(&self, minutes: i64) -> Vec<String> {
        self.skip(SignedDuration::from_mins(minutes)).await;
        Vec::from_iter(self.failing_checks().await)
    }
}

const NONE: [&str; 0] = [];

#[tokio::test]
async fn schedules_that_stop_are_named_and_so_is_their_recovery() {
    let site = Site::start().await;
    assert_eq!(site.failing_after(0).await, NONE);
    assert_eq!(site.failing_after(15).await, ["ranking"]);
    assert_eq!(site.failing_after(120).await, ["ranking", "self_check"]);
    site.anonymous.post("/_local/run/self-check", json!({})).await.ok();
    site.skip(SignedDuration::from_mins(6)).await;
    site.rank().await;
    assert_eq!(site.failing_after(0).await, NONE);
}

#[tokio::test]
async fn a_dead_letter_is_named_with_its_queue() {
    let site = Site::start().await;
    send_poison(&site).await;
    site.anonymous.post("/_local/drain", json!({})).await.ok();
    assert_eq!(site.failing_after(0).await, ["dead_letters FanOutDeadLetters"]);

    let stack = site.stack.as_ref().unwrap();
    stack.break_function(Some("event-relay"));
    site.user("a").write("t").await;
    site.anonymous.post("/_local/drain", json!({})).await.ok();
    assert!(site.failing_checks().await.contains("dead_letters StreamDeadLetters"));
}

#[tokio::test]
async fn a_stalled_queue_of_comments_is_named_after_five_minutes_and_another_after_thirty() {
    for (queue, minutes) in [("CommentScreenQueue", 5), ("PostScreenQueue", 30)] {
        let site = Site::with(|_| {}).await;
        let (stack, author) = (site.stack.as_ref().unwrap(), site.user("a"));
        let post = author.write("t").await;
        site.drain().await;
        stack.hold_queue(Some(queue));
        author.comment(&post, None, "t").await;
        author.write("u").await;
        // The check leaves the backlog's name in its row once the relay has sent the message.
        let check = format!("backlog {queue}");
        while !site.stores(&check).await {
            assert_eq!(site.failing_after(0).await, NONE);
        }
        assert!(!site.failing_after(minutes - 2).await.contains(&check));
        assert!(site.failing_after(2).await.contains(&check));
        stack.hold_queue(None);
        site.drain().await;
        assert!(!site.failing_checks().await.contains(&check));
    }
}

#[tokio::test]
async fn over_500_items_that_await_review_are_a_failure() {
    let site = Site::start().await;
    let held = |n: usize| {
        json!({ "type": "post", "external_id": n.to_string(), "author": "a", "text": "t",
            "status": "held", "created_at": "2030-06-01T00:00:00Z" })
    };
    site.import((0..500).map(held)).await;
    site.drain().await;
    assert_eq!(site.failing_after(0).await, NONE);
    site.import([held(500)]).await;
    site.drain().await;
    assert_eq!(site.failing_after(0).await, ["review_backlog"]);
}

#[test]
fn the_default_alarms_fit_in_the_free_allowance_and_one_watches_the_check() {
    let template = template();
    let alarms = json!(resources(&template, "AWS::CloudWatch::Alarm"));
    assert!((1..=10).contains(&alarms.to_string().matches("\"MetricName\"").count()));
    let watcher = &template["Resources"]["HealthAlarm"]["Properties"];
    let watched: [&Value; 2] = [&watcher["Dimensions"][0]["Value"], &watcher["TreatMissingData"]];
    assert_eq!(watched, ["HealthFunction", "breaching"]);
}
