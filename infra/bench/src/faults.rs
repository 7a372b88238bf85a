//! `teahouse bench faults`: the mixed workload under every fault, and `kill -9`.

use std::{collections::BTreeMap, time::Duration};

use anyhow::Result;
use fastrand::Rng;
use serde::Deserialize;
use teahouse_client::output;

use super::{positive, process::Process, workload::Workload};

const LONGEST_ROUND: usize = 2_000;
const FEWEST_ROUNDS: usize = 3;
const LATEST_KILL_MS: u64 = 300;

#[derive(clap::Args)]
pub struct Options {
    /// Requests in all, from 8 clients.
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = positive())]
    operations: usize,
    /// Decides the requests and the faults, though not how they interleave.
    #[arg(long, value_name = "SEED", default_value_t = 1)]
    seed: u64,
}

struct FaultInjector {
    dice: Rng,
    faults: BTreeMap<String, u32>,
}

impl FaultInjector {
    /// Adds up the faults so far, because the meter is lost when its process is killed.
    async fn count_faults(&mut self, stack: &Process) -> Result<()> {
        #[derive(Deserialize)]
        struct Meter {
            faults_by_kind: BTreeMap<String, u32>,
        }
        for (kind, count) in stack.get::<Meter>("/_local/meter", None).await?.faults_by_kind {
            *self.faults.entry(kind).or_default() += count;
        }
        Ok(())
    }

    /// Kills the stack soon after this many operations have been answered.
    async fn strike(&mut self, workload: &Workload, operations: usize) -> Result<()> {
        while workload.operations_done() < operations {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
        tokio::time::sleep(Duration::from_millis(self.dice.u64(..LATEST_KILL_MS))).await;
        self.count_faults(&workload.stack).await?;
        *self.faults.entry("kill -9".to_owned()).or_default() += 1;
        workload.stack.kill_and_restart(self.dice.u64(..)).await
    }
}

pub async fn run(&Options { operations, seed }: &Options) -> Result<()> {
    let workload = Workload::prepare(Process::start(Some(seed)).await?, operations).await?;
    let mut dice = Rng::with_seed(seed);
    let mut killer = FaultInjector { dice: dice.fork(), faults: BTreeMap::new() };
    let round = operations.div_ceil(FEWEST_ROUNDS).min(LONGEST_ROUND);
    for begin in (0..operations).step_by(round) {
        let end = (begin + round).min(operations);
        // Sometimes the kill comes after the last request, while only workers are running.
        let moment = dice.usize(begin..=end + round / 4).min(end);
        let working = async {
            workload.run(end - begin, &mut dice).await?;
            workload.drain().await
        };
        tokio::try_join!(working, killer.strike(&workload, moment))?;
        eprintln!("{end} operations…");
    }
    tokio::try_join!(workload.settle(), killer.strike(&workload, 0))?;
    killer.count_faults(&workload.stack).await?;

    let rows = killer.faults.iter().map(|(kind, count)| format!("| {kind} | {count} |\n"));
    output::print(format!("| Fault | Times |\n|---|---:|\n{}\n", String::from_iter(rows)))?;
    let retries = workload.stack.retries();
    let compared = workload.check().await?;
    Ok(output::print(format!(
        "{operations} operations and {retries} retries: {compared} equal the model.\n"
    ))?)
}
