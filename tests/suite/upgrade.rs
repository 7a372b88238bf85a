//! A data folder that the release of format 1 wrote, opened by this one.
//!
//! `tests/format-1` has that folder, and what each list answered in it.

use std::{fs, io::Read, path::Path};

use flate2::read::GzDecoder;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{
    budgets::within,
    support::{Server, Site, repository},
};

fn unpacked(name: &str) -> Vec<u8> {
    let file = fs::File::open(repository().join(format!("tests/format-1/{name}.gz"))).unwrap();
    let mut bytes = Vec::new();
    GzDecoder::new(file).read_to_end(&mut bytes).unwrap();
    bytes
}

fn old_folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["tables.sqlite", "runner.json"] {
        fs::write(folder.path().join(name), unpacked(name)).unwrap();
    }
    folder
}

fn recorded() -> Value {
    serde_json::from_slice(&unpacked("answers.json")).unwrap()
}

/// A later release may add fields, and change none.
fn has_all_of(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (_, Value::Object(old)) => old.iter().all(|(name, old)| has_all_of(&new[name], old)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| has_all_of(new, old))
        }
        _ => new == old,
    }
}

async fn assert_lists_as_recorded(site: &Site) {
    for answer in recorded()["answers"].as_array().unwrap() {
        let reader = answer["user"].as_str().map_or(site.anonymous.clone(), |user| site.user(user));
        let items = Value::from(reader.all(answer["path"].as_str().unwrap()).await);
        assert!(has_all_of(&items, &answer["items"]), "{answer}\n{items}");
    }
}

/// Starts on the folder with the upgrade's queue held, at the time of the recording.
async fn with_the_upgrade_held(folder: &Path) -> Site {
    let arguments =
        ["local", "--port", "0", "--manual-schedules", "--data", folder.to_str().unwrap()];
    let options = clap::Parser::parse_from(arguments);
    let mut stack = teahouse_local::Stack::listen(teahouse::TEMPLATE, options).await.unwrap();
    stack.hold_queue(Some("ErasureQueue"));
    stack.get_ready().await.unwrap();
    let site = Site::at(&stack.url().origin().ascii_serialization());
    site.set_clock(recorded()["now"].as_str().unwrap()).await;
    Site { stack: Some(stack), ..site }
}

#[tokio::test]
async fn pages_are_the_same_before_and_after_the_upgrade_and_then_cost_less() {
    let folder = old_folder();
    let site = with_the_upgrade_held(folder.path()).await;
    assert_lists_as_recorded(&site).await;
    assert!(!site.stores("upgraded_at").await);
    // It does not drain, because that would wait for the queue that is held.
    let page_cost = async || {
        site.skip(jiff::SignedDuration::from_secs(5)).await;
        site.anonymous.delete("/_local/meter").await.ok();
        site.anonymous.get(recorded()["thread"].as_str().unwrap()).await.ok();
        let meter = site.anonymous.get("/_local/meter").await.ok();
        meter["functions"]["comment-read"]["read_units"].clone()
    };
    let cost_before = page_cost().await.as_f64().unwrap();

    site.stack.as_ref().unwrap().hold_queue(None);
    site.catch_up().await;
    assert_lists_as_recorded(&site).await;
    site.verified().await;
    within("upgraded page, read units", &page_cost().await, 1, cost_before / 4.0);
    assert_eq!(
        site.anonymous.get("/v1/comments").await.ok()["items"].as_array().unwrap().len(),
        20
    );
}

#[tokio::test]
async fn the_upgrade_resumes_under_faults_and_kill_9() {
    let folder = old_folder();
    let mut interruptions = 0;
    for seed in ["1", "2"] {
        let server = Server::on(folder.path(), &["--faults", seed]).await;
        let checkpoint = || {
            let tables = rusqlite::Connection::open(folder.path().join("tables.sqlite")).unwrap();
            let query = "SELECT item_json FROM ViewsTable WHERE item_json LIKE '%site_state%'";
            tables.query_row(query, [], |row| row.get::<_, String>(0)).ok()
        };
        let before = checkpoint();
        let progress = async {
            while checkpoint() == before {
                tokio::time::sleep(std::time::Duration::from_millis(10)).await;
            }
        };
        tokio::select! {
            () = progress => {}
            () = server.site.drain() => {}
        }
        server.kill().await;
        if checkpoint().unwrap().contains("upgrade_after") {
            interruptions += 1;
            let copy = tempfile::tempdir().unwrap();
            for file in fs::read_dir(folder.path()).unwrap().map(Result::unwrap) {
                if file.path().is_file() {
                    fs::copy(file.path(), copy.path().join(file.file_name())).unwrap();
                }
            }
            assert_lists_as_recorded(&with_the_upgrade_held(copy.path()).await).await;
        }
    }
    assert!(interruptions > 0);

    let site = &Server::on(folder.path(), &["--faults", "3"]).await;
    site.site.set_clock(recorded()["now"].as_str().unwrap()).await;
    site.site.catch_up().await;
    assert_lists_as_recorded(&site.site).await;
    site.site.verified().await;
}

#[tokio::test]
async fn what_waits_in_a_retired_queue_moves_to_the_queue_that_replaces_it() {
    let folder = old_folder();
    let mut state: Value = serde_json::from_slice(&unpacked("runner.json")).unwrap();
    let message =
        |queue: &str| json!([{ "id": queue, "source": queue, "body": format!("from {queue}") }]);
    state["unfinished"] = message("ThreadRankingQueue");
    state["dead_letters"] = message("ReadingTallyQueue");
    fs::write(folder.path().join("runner.json"), state.to_string()).unwrap();

    // No worker can read these messages, so each ends as a dead letter of the queue that it reached.
    let server = Server::on(folder.path(), &[]).await;
    server.site.anonymous.post("/_local/drain", json!({})).await.ok();
    let letters = server.site.local("dead-letters").await;
    let mut arrivals =
        Vec::from_iter(letters.iter().map(|it| format!("{} {}", it["body"], it["source"])));
    arrivals.sort();
    let expected =
        [r#""from ReadingTallyQueue" "TallyQueue""#, r#""from ThreadRankingQueue" "RankingQueue""#];
    assert_eq!(arrivals, expected);
}
