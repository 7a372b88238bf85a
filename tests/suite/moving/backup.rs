//! A backup is whole: the restored site reads the same, and goes on the same.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{assert_says, workload::Workload};
use crate::support::{Caller, Site, seeds, teahouse, texts};

impl Site {
    fn mover(&self) -> Caller {
        self.with_roles("operator", &["service", "operator"])
    }

    async fn back_up(&self) -> String {
        let token = self.operator().token.unwrap();
        let output =
            teahouse(&["export", "--url", self.url(), "--token", &token]).output().await.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    async fn restore_as(
        &self,
        caller: &Caller,
        backup: &str,
        flags: &[&str],
    ) -> Result<String, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, backup).unwrap();
        self.command(caller, &[&["import", "jsonl", file.path().to_str().unwrap()], flags].concat())
            .await
    }

    async fn restore(&self, backup: &str) -> String {
        self.restore_as(&self.mover(), backup, &[]).await.unwrap()
    }

    /// Its author has visited, and so has the operator who will take the backup.
    async fn with_a_post() -> Self {
        let site = Self::start().await;
        site.user("a").write("one").await;
        site.operator().get("/v1/me").await.ok();
        site.drain().await;
        site
    }

    async fn posts_of_a(&self) -> Vec<String> {
        texts(&self.anonymous.all("/v1/users/a/posts").await)
    }
}

/// Two stacks do the same a moment apart, so times are compared by their hour, and scores roughly.
fn blurred(value: &Value) -> Value {
    match value {
        Value::String(text) if text.parse::<jiff::Timestamp>().is_ok() => text[..13].into(),
        Value::String(text) if text.starts_with("moderation:") => "moderation".into(),
        Value::Array(items) => items.iter().map(blurred).collect(),
        Value::Object(fields) => fields
            .iter()
            .filter(|(name, _)| *name != "score")
            .map(|(name, it)| (name.clone(), blurred(it)))
            .collect(),
        other => other.clone(),
    }
}

#[track_caller]
fn assert_same(
    (old, new): (BTreeMap<String, Value>, BTreeMap<String, Value>),
    view: fn(&Value) -> Value,
) {
    assert!(old.values().filter(|answer| answer["status"] == 200).count() > 200);
    assert!(old.keys().eq(new.keys()));
    for (read, answer) in &old {
        assert_eq!(view(answer), view(&new[read]), "{read}");
    }
}

#[tokio::test]
async fn every_read_is_the_same_after_a_restore_and_so_is_what_happens_next() {
    for seed in seeds() {
        let (old, new) = tokio::join!(Site::start(), Site::start());
        let mut workload = Workload::begin(&old, seed).await;
        workload.play(&old, 30).await;
        old.pass_a_night().await;
        workload.play(&old, 20).await;
        let backup = old.back_up().await;
        old.drain().await;
        new.set_clock(&old.now().await.to_string()).await;
        assert_eq!(new.metered(new.restore(&backup)).await["bus_events"], 0);
        assert_same(tokio::join!(workload.survey(&old), workload.survey(&new)), Value::clone);

        let go_on = async |site: &Site, mut workload: Workload| {
            site.set_clock("2030-06-11T15:00:00Z").await;
            assert_eq!(workload.edit_rejected(site).await, "held");
            let mut statuses = workload.play(site, 10).await;
            site.pass_a_night().await;
            statuses.extend(workload.play(site, 10).await);
            (statuses, workload.survey(site).await)
        };
        let (on_old, on_new) = tokio::join!(go_on(&old, workload.clone()), go_on(&new, workload));
        assert_eq!(on_old.0, on_new.0, "seed {seed}");
        assert_same((on_old.1, on_new.1), blurred);
        new.verified().await;
    }
}

#[tokio::test]
async fn files_come_along_and_work_that_was_under_way_is_finished() {
    let (old, new) =
        (Site::with_a_post().await, Site::with(|options| options.faults = Some(1)).await);
    old.user("leaver").write("of the leaver").await;
    old.pass_a_night().await;
    let model = reqwest::Body::from(teahouse_moderation::model::Model::BUILT_IN);
    let uploading =
        old.operator().request(reqwest::Method::POST, "/v1/admin/moderation/models").body(model);
    crate::support::Reply::to(uploading).await.ok();
    old.user("a").write("two").await;
    old.user("leaver").delete("/v1/me").await.ok();
    let backup = old.back_up().await;

    new.set_clock(&old.now().await.to_string()).await;
    new.restore(&backup).await;
    assert_eq!(new.posts_of_a().await, ["two", "one"]);
    assert!(!new.stores("of the leaver").await);
    let files = |backup: &str| {
        Vec::from_iter(
            backup.lines().filter(|it| it.contains(r#""type":"file""#)).map(str::to_owned),
        )
    };
    assert_says(
        &files(&backup).concat(),
        &[r#""key":"ledger/day=2030-06-10/"#, r#""key":"models/"#],
    );
    assert!(files(&backup) == files(&new.back_up().await));
}

#[tokio::test]
async fn a_later_backup_replaces_a_trial_but_never_what_people_did_here() {
    let (old, new) = (Site::with_a_post().await, Site::with(|_| {}).await);
    assert!(teahouse(&["doctor", "--url", new.url()]).output().await.unwrap().status.success());
    new.drain().await;
    let trial = old.back_up().await;
    assert_says(&new.restore(&trial).await, &["is restored"]);
    assert_says(&new.restore(&trial).await, &["has been restored already"]);

    let two = old.user("a").write("two").await;
    old.pass_a_night().await;
    new.set_clock(&old.now().await.to_string()).await;
    new.user("a").get("/v1/me").await.ok();
    new.drain().await;
    assert_says(&new.restore(&old.back_up().await).await, &["is restored"]);
    assert_says(&new.restore(&trial).await, &["merged into it"]);
    assert_eq!(new.posts_of_a().await, ["two", "one"]);

    new.user("a").write("here").await;
    old.user("a").delete(&format!("/v1/posts/{two}")).await.ok();
    old.pass_a_night().await;
    assert_says(
        &new.restore(&old.back_up().await).await,
        &["merged into it", "1 updated", "balances, which this site"],
    );
    assert_eq!(new.posts_of_a().await, ["here", "one"]);
    new.verified().await;
}

#[tokio::test]
async fn a_backup_is_not_restored_in_part_or_without_an_operator() {
    let (old, new) = (Site::with_a_post().await, Site::start().await);
    let backup = old.back_up().await;
    let untouched = new.rows().await;
    let lines = Vec::from_iter(backup.lines());
    let (last, manifest) =
        (lines.len() - 1, serde_json::from_str::<Value>(lines[lines.len() - 1]).unwrap());
    for (caller, file, cause) in [
        (new.service(), backup.clone(), "needs `operator`"),
        (new.mover(), lines[..last].join("\n"), "cut short"),
        (new.mover(), lines[2..].join("\n"), "should have"),
        (
            new.mover(),
            backup.replace(r#""table":"Views""#, r#""table":"Other""#),
            "table: unknown variant",
        ),
    ] {
        assert_says(&new.restore_as(&caller, &file, &[]).await.unwrap_err(), &[cause]);
    }
    assert_eq!(new.rows().await, untouched);

    let id = json!({ "site": manifest["site"], "taken_at": manifest["taken_at"] });
    let row: Value = serde_json::from_str(lines[1]).unwrap();
    let send = async |record: &Value| {
        new.operator()
            .post(
                "/v1/admin/restore/records",
                json!({ "backup": id, "records": [record], "is_last": false }),
            )
            .await
    };
    send(&row).await.refused(409, "restore_not_open");
    let mut progress = json!({});
    while progress["state"] != "open" {
        progress = new
            .operator()
            .put_json("/v1/admin/restore", json!({ "backup": id, "cursor": progress["cursor"] }))
            .await
            .ok();
    }
    send(&row).await.ok();
    send(&json!({ "type": "file", "key": "models/../../x", "content": "" }))
        .await
        .refused(422, "invalid_field");
    new.operator().get("/v1/admin/backup").await.refused(409, "restore_unfinished");

    // The interrupted restore is resumed, and the stack then takes no more rows.
    assert_says(&new.restore(&backup).await, &["is restored"]);
    assert_eq!(new.posts_of_a().await, ["one"]);
    send(&row).await.refused(409, "restore_not_open");
}
