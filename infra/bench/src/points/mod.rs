//! `teahouse bench points`: one day's settlement at several sizes, each on a stack of its own.

mod site;

use std::time::Instant;

use anyhow::{Result, ensure};
use teahouse_client::output;
use teahouse_domain::days;

use self::site::Site;
use super::worker::{Worker, megabytes};

const FUNCTION: &str = "daily-points";
const WRITE_BUDGET: f64 = 2.2;
const MEMORY_BUDGET_KIB: u32 = 128 * 1024;

const HEADINGS: &str = "\
| Earners |    Idle | Seconds | µs each | Worker's µs each | Peak MB | Write units each | Read units each |
|--------:|--------:|--------:|--------:|-----------------:|--------:|-----------------:|----------------:|
";

#[derive(clap::Args)]
pub struct Options {
    /// How many users earn on the day: one trial for each.
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "10000,25000,50000,100000", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    earners: Vec<u32>,
    /// The first trial is repeated beside this many users who earned only the day before.
    #[arg(long, value_name = "N", default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(..=1_000_000))]
    idle: u32,
    /// Chooses what each user earns.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub async fn run(options: &Options) -> Result<()> {
    output::print(HEADINGS)?;
    let with_idle =
        options.earners.first().filter(|_| options.idle > 0).map(|&it| (it, options.idle));
    let mut misses = Vec::new();
    for (earners, idle) in options.earners.iter().map(|&earners| (earners, 0)).chain(with_idle) {
        misses.extend(trial(earners, idle, options.seed).await?);
    }
    output::print("\nEach day's points and the leaders of all time equal a plain count.\n")?;
    ensure!(misses.is_empty(), "over budget: {}", misses.join("; "));
    Ok(())
}

/// The second day is measured, because only then is there a balance and a journal to read.
async fn trial(earners: u32, idle: u32, seed: u64) -> Result<Vec<String>> {
    let mut site = Site::start(seed).await?;
    site.earn(earners + idle).await?;
    site.stack.skip(days(1)).await?;
    site.settle().await?;

    site.earn(earners).await?;
    site.stack.skip(days(1)).await?;
    let worker = Worker::in_place_of(&site.stack, FUNCTION)?;
    site.stack.meter().reset();
    let started = Instant::now();
    site.settle().await?;
    let seconds = started.elapsed().as_secs_f64();
    let cost = site.stack.meter().read();
    site.check().await?;

    let footprint = worker.footprint().await;
    let count = f64::from(earners);
    let own =
        footprint.processor_time.map(|time| format!("{:.0}", 1e6 * time.as_secs_f64() / count));
    let writes = cost.write_units / count;
    let peak = megabytes(footprint.peak_kib);
    output::print(format!(
        "| {earners:7} | {idle:7} | {seconds:7.1} | {:7.0} | {:>16} | {peak:>7} | {writes:16.3} | {:15.3} |\n",
        1e6 * seconds / count,
        own.as_deref().unwrap_or("-"),
        cost.read_units / count,
    ))?;
    let misses = [
        (writes > WRITE_BUDGET).then(|| format!("{writes:.3} write units each at {earners}")),
        (footprint.peak_kib > Some(MEMORY_BUDGET_KIB)).then(|| format!("{peak} MB at {earners}")),
    ];
    Ok(misses.into_iter().flatten().collect())
}
