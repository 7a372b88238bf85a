//! `teahouse bench load`: the mixed workload on sites of several sizes, without faults.

use std::time::Instant;

use anyhow::Result;
use fastrand::Rng;
use teahouse_client::output;

use super::{
    figures::{Figures, table},
    process::Process,
    workload::Workload,
};

const ROUND: u32 = 1_000;
const TIMED_ROUNDS: u32 = 5;

#[derive(clap::Args)]
pub struct Options {
    /// Requests in all, in rounds of 1,000: one trial for each. The last five rounds are timed.
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "10000,100000", value_parser = clap::value_parser!(u32).range(1..))]
    operations: Vec<u32>,
}

pub async fn run(options: &Options) -> Result<()> {
    let mut trials = Vec::new();
    for &operations in &options.operations {
        eprintln!("{operations} operations…");
        trials.push((operations, trial(operations).await?));
    }
    Ok(output::print(table("Operations", &trials))?)
}

async fn trial(operations: u32) -> Result<Figures> {
    let workload = Workload::prepare(Process::start(None).await?, operations.try_into()?).await?;
    let mut dice = Rng::with_seed(1);
    let mut began = Instant::now();
    let mut left = operations;
    let timed = operations.min(ROUND * TIMED_ROUNDS);
    while left > 0 {
        if left == timed {
            workload.times.lock().clear();
            began = Instant::now();
        }
        let round = (left - 1) % ROUND + 1;
        workload.run(round.try_into()?, &mut dice).await?;
        workload.drain().await?;
        left -= round;
    }
    let mut figures = Figures::default();
    figures.note(
        "Operations a second, workers and ranking included",
        f64::from(timed) / began.elapsed().as_secs_f64(),
    );
    let peak = workload.stack.peak_kib().await.map_or(f64::NAN, f64::from);
    figures.note("The stack's peak memory, MB", peak / 1024.0);
    for (kind, stopwatch) in workload.times.lock().iter_mut() {
        figures.note(format!("{kind}, median ms"), stopwatch.percentile_ms(50));
        figures.note(format!("{kind}, 95th percentile ms"), stopwatch.percentile_ms(95));
    }
    workload.settle().await?;
    workload.check().await?;
    Ok(figures)
}
