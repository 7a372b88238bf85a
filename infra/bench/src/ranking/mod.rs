//! `teahouse bench ranking`: one section at several sizes, each on a stack of its own.

mod section;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use teahouse_client::output;
use teahouse_runtime::logs::new_trace_id;

use super::{
    empty_site, positive,
    worker::{Worker, megabytes},
};

pub use self::section::Section;

pub const SECTION: &str = "tea";

const HEADINGS: &str = "\
| Candidates | Seconds | µs each | Peak MB | Read units |  Each | Write units |
|-----------:|--------:|--------:|--------:|-----------:|------:|------------:|
";

#[derive(clap::Args)]
pub struct Options {
    /// How many posts the section has: one trial for each.
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "10000,25000,50000,75000,100000", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    candidates: Vec<u32>,
    /// The hours that the posts are spread over. At 1 all are new, which takes the most memory.
    // The default is an hour short of a week, so that no post leaves the window during a trial.
    #[arg(long, value_name = "N", default_value_t = 167, value_parser = clap::value_parser!(i64).range(1..=167))]
    hours: i64,
    /// How often each size is ranked. The median time and the highest memory are shown.
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = positive())]
    runs: usize,
    /// Chooses the posts' ages, authors, likes and comments.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub async fn run(options: &Options) -> Result<()> {
    output::print(HEADINGS)?;
    for &size in &options.candidates {
        output::print(trial(size, options).await?)?;
    }
    Ok(output::print("\nEvery first page is in the order that a plain sort gives.\n")?)
}

/// A batch that asks for one ranking of the section.
fn job() -> String {
    let id = new_trace_id();
    let task = json!({ "section": SECTION, "only_if_due": false, "leg": { "round": id, "index": 0, "size": 1 } });
    let body = json!({ "trace_id": id, "task": { "section": task } });
    json!({ "Records": [{ "messageId": "job", "body": body.to_string() }] }).to_string()
}

async fn trial(size: u32, options: &Options) -> Result<String> {
    let (stack, host) = empty_site().await?;
    let section = Section::generate(size, options.hours, options.seed, stack.now())?;
    section.load(&stack, &host).await?;
    let mut runs = Vec::new();
    let mut costs = Vec::new();
    for _ in 0..options.runs {
        stack.meter().reset();
        let worker = Worker::start(&stack, "score-aggregate")?;
        ensure!(
            worker.invoke(&job()).await? == json!({ "batchItemFailures": [] }),
            "the job was not done"
        );
        runs.push(worker.footprint().await);
        stack.drain().await?;
        costs.push(stack.meter().read());
    }
    section.check_first_page(&host).await?;

    runs.sort_by_key(|run| run.time);
    let (median, cost) = runs.get(runs.len() / 2).zip(costs.pop()).context("nothing was run")?;
    let peak = megabytes(runs.iter().filter_map(|run| run.peak_kib).max());
    let seconds = median.time.as_secs_f64();
    let count = f64::from(size);
    Ok(format!(
        "| {size:10} | {seconds:7.2} | {:7.1} | {peak:>7} | {:10.1} | {:4.3} | {:11} |\n",
        1e6 * seconds / count,
        cost.read_units,
        cost.read_units / count,
        cost.write_units,
    ))
}
