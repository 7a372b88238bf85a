use serde_json::{Value, json};
use teahouse_domain::points::Action;

use super::{RUNS, archive};
use crate::support::Site;

const DAY: &str = "2030-06-10";

async fn deliver(site: &Site, body: Value) -> bool {
    site.deliver("daily-points", body).await
}

fn tick() -> Value {
    json!({ "scheduled_time": "2030-06-11T00:05:00Z" })
}

fn shard(index: u16) -> Value {
    json!({ "trace_id": "0".repeat(32), "run": { "kind": "settlement", "day": DAY }, "attempt": 1, "leg": index })
}

#[tokio::test]
async fn a_large_day_is_walked_in_legs_and_can_be_stopped_resumed_and_run_again() {
    const EARNERS: i64 = 3_500;
    let site = Site::start().await;
    site.preload_counts(DAY, Action::POST, (0..EARNERS).map(|n| (format!("u{n}"), 1))).await;
    site.set_clock("2030-06-11T00:05:00Z").await;
    let stack = site.stack.as_ref().unwrap();
    stack.hold_queue(Some("PointsQueue"));
    assert!(deliver(&site, tick()).await);
    // Two workers at once on one page.
    assert_eq!(tokio::join!(deliver(&site, shard(1)), deliver(&site, shard(1))), (true, true));
    site.update_mode("settlement", DAY, "stop").await;
    stack.hold_queue(None);
    site.settle().await;

    let run = site.run("settlement", DAY).await;
    assert_eq!(
        json!([run["state"], run["legs"], run["outcome"]["earners"]]),
        json!(["stopped", 2, 1_000])
    );
    assert!((0.25..0.32).contains(&run["progress"].as_f64().unwrap()), "{run}");

    site.update_mode("settlement", DAY, "resume").await;
    site.drain().await;
    let run = site.run("settlement", DAY).await;
    let outcome = json!([run["state"], run["outcome"]["earners"], run["outcome"]["points"]]);
    assert_eq!(outcome, json!(["finished", EARNERS, { "post": 5 * EARNERS }]));
    for n in (0..EARNERS).step_by(50) {
        assert_eq!(site.total(&format!("u{n}")).await, 5);
    }
    site.operator()
        .post(&format!("{RUNS}/settlement/{DAY}/stop"), json!({}))
        .await
        .refused(409, "run_finished");
    let again = site.metered(site.update_mode("settlement", DAY, "rerun")).await;
    assert_eq!(again["write_units_by_kind"]["ViewsTable points"], Value::Null);
    assert_eq!(site.run("settlement", DAY).await["outcome"], run["outcome"]);
}

#[tokio::test]
async fn missed_days_are_settled_in_turn_and_a_stopped_one_holds_back_the_rest() {
    let site = Site::start().await;
    site.update_mode("settlement", "2030-06-12", "stop").await;
    for day in [10, 12, 15] {
        site.set_clock(&format!("2030-06-{day}T12:00:00Z")).await;
        site.user("a").write("t").await;
        site.drain().await;
    }
    site.settle_on(20).await;
    assert_eq!(site.total("a").await, 6);
    for (kind, day) in [("settlement", 12), ("settlement", 15), ("push", 15)] {
        let path = format!("{RUNS}/{kind}/2030-06-{day}/rerun");
        site.operator().post(&path, json!({})).await.refused(409, "day_not_settled");
    }
    site.update_mode("settlement", "2030-06-12", "resume").await;
    site.drain().await;
    assert_eq!(site.total("a").await, 18);

    let runs = site.operator().all(&format!("{RUNS}/settlement?limit=2")).await;
    assert_eq!(
        json!(Vec::from_iter(runs.iter().map(|run| &run["day"]))),
        json!(["2030-06-15", "2030-06-12", DAY])
    );
    let notices = site.local("notices").await;
    let told = notices
        .iter()
        .filter(|it| it["topic"] == "RoutineTopic" && it["message"]["kind"] == "settlement");
    assert_eq!(told.filter(|it| it["message"]["outcome"]["points"]["post"] == 5).count(), 3);
    site.operator()
        .get(&format!("{RUNS}/settlement/2030-06-11"))
        .await
        .refused(404, "run_not_found");
    site.operator().get(&format!("{RUNS}/other/{DAY}")).await.refused(404, "invalid_id");
    site.service().get(&format!("{RUNS}/settlement")).await.refused(403, "role_required");
}

#[tokio::test]
async fn an_imported_history_is_settled_by_one_late_run() {
    let site = Site::start().await;
    for year in 2020..2023 {
        let posts = (0..90).map(|n| {
            json!({ "type": "post", "external_id": format!("{year} {n}"), "author": format!("u{}", n % 10),
                "text": "t", "created_at": format!("{year}-03-{:02}T12:00:00Z", 1 + n / 10) })
        });
        site.service()
            .post("/v1/import", json!({ "records": Vec::from_iter(posts), "with_points": true }))
            .await
            .ok();
    }
    for _ in 0..2 {
        site.settle().await;
    }
    assert_eq!(site.total("u3").await, 27 * 5);
    assert_eq!(site.run("late", "2030-06-09").await["outcome"]["earners"], 270);
    assert_eq!(site.operator().all(&format!("{RUNS}/settlement")).await.len(), 1);
}

#[tokio::test]
async fn a_balance_whose_statement_was_never_archived_or_posted_is_not_added_to_twice() {
    let data = tempfile::tempdir().unwrap();
    let site = Site::with(|options| options.data = Some(data.path().into())).await;
    site.set_rule("listen", 60, 1_000).await;
    site.report("a", "listen", 2).await;
    site.drain().await;
    site.set_clock("2030-06-11T00:05:00Z").await;
    // A file in the bucket's place makes the archive fail, between the two writes.
    std::fs::write(data.path().join("buckets"), "").unwrap();
    site.stack.as_ref().unwrap().hold_queue(Some("PointsQueue"));
    assert!(deliver(&site, tick()).await && !deliver(&site, shard(0)).await);
    assert_eq!((site.total("a").await, site.ledger("a").await), (120, vec![]));

    std::fs::remove_file(data.path().join("buckets")).unwrap();
    site.stack.as_ref().unwrap().hold_queue(None);
    site.drain().await;
    let ledger = vec![format!("{DAY} listen 2 120")];
    assert_eq!((site.total("a").await, site.ledger("a").await), (120, ledger.clone()));
    assert_eq!(archive(data.path())["a"], ledger);
    assert_eq!(site.anonymous.get("/v1/users/a").await.ok()["level"], 2);
}
