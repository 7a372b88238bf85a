//! `teahouse verify`: sums the server's evidence, and reports or repairs what disagrees.
//!
//! A scan is not a snapshot, so only what two scans in a row agree on counts as a fault.

use std::{collections::BTreeMap, time::Duration};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::SignedDuration;
use reqwest::Method;
use rusqlite::{Connection, params};
use serde::{Deserialize, Serialize};
use serde_json::json;
use teahouse_client::{Client, Remote, output};

/// One repair can reveal another fault.
const MAX_ROUNDS: usize = 4;
const REPAIRS_PER_REQUEST: usize = 50;
const FAULTS_SHOWN: usize = 50;

const SCHEMA: &str = "
    CREATE TABLE sums (name TEXT PRIMARY KEY, label TEXT, wanted INTEGER, found INTEGER, version INTEGER) WITHOUT ROWID;
    CREATE TABLE suspects AS SELECT * FROM sums;
    BEGIN";
const ADD: &str = "
    INSERT INTO sums VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
    SET wanted = wanted + excluded.wanted, found = found + excluded.found, version = coalesce(version, excluded.version)";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    remote: Remote,
    /// Mend what is found, and look again.
    #[arg(long)]
    repair: bool,
    /// How long to let events in flight arrive between two walks.
    #[arg(long, value_name = "DURATION", default_value = "5s")]
    pause: SignedDuration,
}

#[derive(Serialize, Deserialize)]
struct Finding {
    check: String,
    label: String,
    wanted: Option<i64>,
    found: i64,
    version: Option<i64>,
}

/// Keeps its sums in a temporary file, because there is one for every counter of the site.
struct Verifier {
    client: Client,
    database: Connection,
    pause: Duration,
}

pub async fn run(options: Options) -> Result<()> {
    verify(options.remote.client()?, options.pause.try_into()?, options.repair).await
}

/// Verifies a site that has no traffic.
pub async fn check(client: Client) -> Result<()> {
    verify(client, Duration::ZERO, false).await
}

/// Repairs the changes that a backup caught halfway.
pub async fn repair(client: Client) -> Result<()> {
    verify(client, Duration::from_secs(5), true).await
}

async fn verify(client: Client, pause: Duration, repair: bool) -> Result<()> {
    let verifier = Verifier { client, database: Connection::open("")?, pause };
    verifier.database.execute_batch(SCHEMA)?;
    for round in 0.. {
        let checked = verifier.find_faults().await?;
        let faults = verifier.report()?;
        if faults == 0 {
            output::print(format!(
                "{checked} figures checked: every counter, list, inbox and balance agrees with the facts.\n"
            ))?;
            break;
        }
        ensure!(repair, "{faults} faults; --repair mends them");
        ensure!(
            round < MAX_ROUNDS,
            "{faults} faults are left; if the queues are behind, try again once they are empty"
        );
        output::print(format!("Mending {faults} faults.\n"))?;
        verifier.repair().await?;
        tokio::time::sleep(verifier.pause).await;
    }
    Ok(())
}

impl Verifier {
    /// Leaves the faults in `suspects`, and returns how many figures there are.
    async fn find_faults(&self) -> Result<u64> {
        let figures = self.walk().await?;
        self.database.execute("DELETE FROM suspects", [])?;
        if self
            .database
            .execute("INSERT INTO suspects SELECT * FROM sums WHERE wanted IS NOT found", [])?
            > 0
        {
            tokio::time::sleep(self.pause).await;
            self.walk().await?;
            let changed = "DELETE FROM suspects WHERE NOT EXISTS (SELECT 1 FROM sums WHERE sums.name = suspects.name
                AND (sums.wanted, sums.found, sums.version) IS (suspects.wanted, suspects.found, suspects.version))";
            self.database.execute(changed, [])?;
        }
        Ok(figures)
    }

    async fn walk(&self) -> Result<u64> {
        let progress = ProgressBar::new_spinner()
            .with_style(ProgressStyle::with_template("Checking: {human_pos} entries")?);
        self.database.execute("DELETE FROM sums", [])?;
        let mut add = self.database.prepare(ADD)?;
        let walking = self.client.each(
            &["v1", "admin", "verify"],
            |Finding { check, label, wanted, found, version }| {
                progress.inc(1);
                Ok(add.execute(params![check, label, wanted, found, version]).map(drop)?)
            },
        );
        walking.await?;
        progress.finish_and_clear();
        Ok(self.database.query_row("SELECT count(wanted) FROM sums", [], |row| row.get(0))?)
    }

    fn report(&self) -> Result<usize> {
        let mut lines = Vec::new();
        let mut by_kind = BTreeMap::<String, usize>::new();
        for fault in self.database.prepare("SELECT * FROM suspects")?.query_map([], finding)? {
            let Finding { label, wanted, found, .. } = fault?;
            *by_kind.entry(label.split(':').next().unwrap_or_default().to_owned()).or_default() +=
                1;
            let figures = wanted
                .map(|wanted| format!(": {found} stored, {wanted} by the facts"))
                .unwrap_or_default();
            lines.extend(
                (lines.len() < FAULTS_SHOWN)
                    .then(|| format!("{}{figures}\n", label.replace(char::is_control, " "))),
            );
        }
        lines.sort();
        let faults = by_kind.values().sum();
        lines.extend(
            by_kind
                .iter()
                .filter(|_| faults > FAULTS_SHOWN)
                .map(|(kind, count)| format!("In all, {kind}: {count}\n")),
        );
        output::print(lines.concat())?;
        Ok(faults)
    }

    async fn repair(&self) -> Result<()> {
        let mut select = self.database.prepare("SELECT * FROM suspects")?;
        let mut faults = select.query_map([], finding)?.peekable();
        while faults.peek().is_some() {
            let findings =
                faults.by_ref().take(REPAIRS_PER_REQUEST).collect::<Result<Vec<_>, _>>()?;
            self.client
                .json(
                    Method::POST,
                    &["v1", "admin", "verify", "repairs"],
                    Some(&json!({ "findings": findings })),
                )
                .await?;
        }
        Ok(())
    }
}

fn finding(row: &rusqlite::Row<'_>) -> rusqlite::Result<Finding> {
    Ok(Finding {
        check: row.get(0)?,
        label: row.get(1)?,
        wanted: row.get(2)?,
        found: row.get(3)?,
        version: row.get(4)?,
    })
}
