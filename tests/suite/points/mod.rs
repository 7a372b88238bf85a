//! Points, levels, and the runs that settle them.

mod accrual;
mod deductions;
mod histories;
mod leaderboards;
mod levels;
mod repairs;
mod reports;
mod rules;
mod runs;
mod self_check;

use std::{
    collections::BTreeMap,
    fs,
    io::{BufRead, BufReader},
    path::Path,
};

use flate2::read::GzDecoder;
use serde_json::{Value, json};
use teahouse_domain::points::{Action, Earner};
use teahouse_store::operations::Seed;

use crate::support::{Site, encoded};

const RUNS: &str = "/v1/admin/points/runs";

/// An entry as `day action count points`.
fn line(day: &str, entry: &Value) -> String {
    format!("{day} {} {} {}", entry["action"].as_str().unwrap(), entry["count"], entry["points"])
}

fn sum(lines: &[String]) -> i64 {
    lines.iter().map(|line| line.rsplit(' ').next().unwrap().parse::<i64>().unwrap()).sum()
}

/// Each user's archived ledger, newest first, by the rule that the manual gives for Athena.
fn archive(data: &Path) -> BTreeMap<String, Vec<String>> {
    let mut latest = BTreeMap::<_, Value>::new();
    for folder in
        fs::read_dir(data.join("buckets/LedgerBucket/ledger")).unwrap().map(Result::unwrap)
    {
        let day = folder.file_name().to_str().unwrap().strip_prefix("day=").unwrap().to_owned();
        for file in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
            assert!(file.file_name().to_str().unwrap().ends_with(".json.gz"));
            for text in BufReader::new(GzDecoder::new(fs::File::open(file.path()).unwrap())).lines()
            {
                let row: Value = serde_json::from_str(&text.unwrap()).unwrap();
                let [user, action] =
                    ["user_id", "action"].map(|it| row[it].as_str().unwrap().to_owned());
                let known = latest
                    .entry((user, std::cmp::Reverse(day.clone()), action))
                    .or_insert(row.clone());
                if row["revision"].as_u64() > known["revision"].as_u64() {
                    *known = row;
                }
            }
        }
    }
    let mut ledgers = BTreeMap::<String, Vec<String>>::new();
    for ((user, day, _), row) in
        latest.into_iter().filter(|(_, it)| it["count"] != 0 || it["points"] != 0)
    {
        ledgers.entry(user).or_default().push(line(&day.0, &row));
    }
    ledgers
}

impl Site {
    async fn ledger(&self, user: &str) -> Vec<String> {
        let entries =
            self.service().all(&format!("/v1/users/{}/points/ledger?limit=3", encoded(user))).await;
        entries.iter().map(|entry| line(entry["day"].as_str().unwrap(), entry)).collect()
    }

    /// Read by the host, so that it is no visit of the user's.
    async fn points(&self, user: &str) -> Value {
        self.service().get(&format!("/v1/users/{}/points", encoded(user))).await.ok()
    }

    async fn total(&self, user: &str) -> i64 {
        self.points(user).await["total"].as_i64().unwrap()
    }

    /// Settles at one in the morning of a day in June 2030.
    async fn settle_on(&self, day: u8) {
        self.drain().await;
        self.set_clock(&format!("2030-06-{day:02}T01:00:00Z")).await;
        self.settle().await;
    }

    async fn set_rule(&self, action: &str, points: i64, daily_cap: i64) {
        let actions = json!({ action: { "points": points, "daily_cap": daily_cap } });
        self.operator().post("/v1/admin/points/rules", json!({ "actions": actions })).await.ok();
    }

    async fn report(&self, user: &str, action: &str, count: i64) -> Value {
        let body = json!({ "user": user, "action": action, "count": count });
        self.service()
            .post_with_key("/v1/points/actions", &fastrand::u128(..).to_string(), body)
            .await
            .ok()
    }

    async fn repair(&self, day: &str, actions: Value, dry_run: bool) -> Value {
        let body =
            json!({ "day": day, "actions": actions, "dry_run": dry_run, "reason": "a slip" });
        let run = self.operator().post("/v1/admin/points/repairs", body).await.ok();
        self.drain().await;
        self.run(run["kind"].as_str().unwrap(), day).await
    }

    async fn run(&self, kind: &str, day: &str) -> Value {
        self.operator().get(&format!("{RUNS}/{kind}/{day}")).await.ok()
    }

    async fn update_mode(&self, kind: &str, day: &str, verb: &str) -> Value {
        self.operator().post(&format!("{RUNS}/{kind}/{day}/{verb}"), json!({})).await.ok()
    }

    /// Each level as its threshold and the privileges in which it differs from the first default.
    async fn set_levels(&self, levels: &[(i64, Value)]) {
        let level = |(threshold, changes): &(i64, Value)| {
            let mut privileges = json!({ "rate_multiplier": 1, "links_per_post": 20,
                "links_per_comment": 20, "attachments_per_post": 10, "bonus_percent": 0 });
            privileges.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
            json!({ "threshold": threshold, "privileges": privileges })
        };
        let levels = json!({ "levels": Vec::from_iter(levels.iter().map(level)) });
        self.operator().put_json("/v1/admin/levels", levels).await.ok();
        self.catch_up().await;
    }

    /// More users' counts of one action on one day than the API would take in a test's time.
    async fn preload_counts(
        &self,
        day: &str,
        action: Action,
        counts: impl IntoIterator<Item = (String, i64)>,
    ) {
        let mut seed = Seed::default();
        for (user, count) in counts {
            let earner = Earner { user: user.parse().unwrap(), day: day.parse().unwrap() };
            seed.points_day(&earner, &[(action.clone(), count)]);
        }
        self.stack.as_ref().unwrap().preload(seed).await.unwrap();
    }

    pub async fn local(&self, list: &str) -> Vec<Value> {
        self.anonymous.get(&format!("/_local/{list}")).await.ok().as_array().unwrap().clone()
    }
}
