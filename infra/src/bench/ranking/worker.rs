//! Ranks a section in a process of its own, so that the memory measured is not the database's.

use std::{
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use teahouse_runtime::Host;
use tokio::process::Command;

use crate::{functions, local::Stack, output};

const FUNCTION: &str = "score-aggregate";
const JOB: &str = include_str!("../../../../events/score-aggregate.section.json");
/// The one that `JOB` names.
pub const SECTION: &str = "tea";

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub time: Duration,
    /// Resident, over the whole life of the process. Only Linux tells it.
    pub peak_kib: Option<u32>,
}

pub async fn measure(stack: &Stack) -> Result<Run> {
    let mut worker = Command::new(std::env::current_exe()?);
    worker.args(["bench", "ranking-worker"]).env_clear().envs(stack.environment_of(FUNCTION)?);
    let worker = worker.stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
    let outcome = worker.wait_with_output().await?;
    ensure!(outcome.status.success(), "the ranking failed");
    Ok(serde_json::from_slice(&outcome.stdout)?)
}

pub async fn work() -> Result<()> {
    // Without its variables the SDK would go looking for a real account.
    ensure!(std::env::var_os("RANKING_QUEUE_URL").is_some(), "run `teahouse bench ranking`");
    let handler = functions::start(FUNCTION, &Host::from_environment().await)?;
    let started = Instant::now();
    let response = handler(JOB.to_owned()).await?;
    ensure!(response == json!({ "batchItemFailures": [] }), "the job was not done");
    let run = Run { time: started.elapsed(), peak_kib: peak_kib() };
    Ok(output::print(serde_json::to_string(&run)?)?)
}

fn peak_kib() -> Option<u32> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}
