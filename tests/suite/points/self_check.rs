use serde_json::{Value, json};

use super::archive;
use crate::support::Site;

const PROBE: &str = "teahouse:self-check";

/// Lets the probe act, and gives what the urgent topic has had so far.
async fn check_at(site: &Site, hour: &str) -> Vec<Value> {
    site.set_clock(&format!("{hour}:20:00Z")).await;
    site.anonymous.post("/_local/run/self-check", json!({})).await.ok();
    site.set_clock(&format!("{hour}:26:00Z")).await;
    site.drain().await;
    verdict(site).await
}

async fn verdict(site: &Site) -> Vec<Value> {
    let urgent = site.local("notices").await.into_iter().filter(|it| it["topic"] == "UrgentTopic");
    urgent.map(|it| it["message"]["failures"][0].clone()).collect()
}

#[tokio::test]
async fn the_check_fails_while_the_probes_points_are_not_settled_and_the_probe_stays_hidden() {
    let data = tempfile::tempdir().unwrap();
    let site = Site::with(|options| options.data = Some(data.path().into())).await;
    site.user("a").get("/v1/me").await.ok();
    for hour in ["2030-06-10T13", "2030-06-10T14", "2030-06-11T01"] {
        assert!(check_at(&site, hour).await.is_empty());
    }
    let failure = json!("the probe earned 2 points on 2030-06-10, and 0 are settled");
    assert_eq!(check_at(&site, "2030-06-11T02").await, vec![failure.clone()]);
    site.settle().await;
    assert_eq!(check_at(&site, "2030-06-11T03").await, [failure]);
    let routine =
        site.local("notices").await.into_iter().filter(|it| it["topic"] == "RoutineTopic");
    assert_eq!(routine.filter(|it| it["message"]["kind"] == "self_check").count(), 5);

    assert_eq!(site.anonymous.all("/v1/leaderboards/all_time").await.len(), 1);
    assert_eq!(site.run("settlement", "2030-06-10").await["outcome"]["earners"], 1);
    assert_eq!(Vec::from_iter(archive(data.path()).into_keys()), ["a"]);
    site.user(PROBE).get("/v1/me").await.refused(401, "invalid_token");
    site.user("a").put(&format!("/v1/following/{PROBE}")).await.refused(404, "user_not_found");
    for path in ["", "/points", "/points/ledger", "/followers", "/posts"] {
        site.service()
            .get(&format!("/v1/users/{PROBE}{path}"))
            .await
            .refused(404, "user_not_found");
    }
}

#[tokio::test]
async fn the_check_fails_if_the_probes_action_is_not_counted() {
    let site = Site::start().await;
    let (stack, time) = (site.stack.as_ref().unwrap(), "2030-06-10T11:20:00Z");
    stack.hold_queue(Some("TallyQueue"));
    for body in
        [json!({ "probe_at": time }), json!({ "probed_at": time, "trace_id": "0".repeat(32) })]
    {
        assert!(site.deliver("daily-points", body).await);
    }
    let failure = json!(format!("the probe's action of {time} has not been counted"));
    assert_eq!(verdict(&site).await, [failure]);
}
