//! `teahouse bench timeline`: the same posts and readers under each way of delivery.

mod plan;
mod report;
mod trial;

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use teahouse_client::output;
use teahouse_domain::timelines::TimelineSettings;

use self::{plan::Plan, trial::Scenario};
use super::{graph::Graph, positive};

#[derive(clap::Args)]
pub struct Options {
    /// Lines of `follower followed`, as whole numbers; plain or .gz. `#` begins a comment.
    #[arg(long, value_name = "FILE")]
    graph: PathBuf,
    /// The shares of readers that are active, in percent: one run of the hybrid for each.
    #[arg(long, value_name = "PERCENT", value_delimiter = ',', default_value = "18,50,100", value_parser = value_parser!(u8).range(1..=100))]
    active: Vec<u8>,
    /// The hybrid's threshold.
    #[arg(long, value_name = "N", default_value_t = TimelineSettings::default().push_max_followers)]
    push_max_followers: u64,
    /// Let only this many accounts post, for a quicker run. By default each posts once.
    #[arg(long, value_name = "N", value_parser = positive())]
    posts: Option<usize>,
    /// How many of the graph's readers have their first page timed.
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = positive())]
    readers: usize,
    /// How many of the most followed accounts one added reader follows.
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = positive())]
    wide: usize,
    /// Chooses who is active, who posts and in which order.
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub async fn run(options: &Options) -> Result<()> {
    let plan = Plan::new(Graph::read(&options.graph)?, options)?;
    output::print(format!("{plan}\n\n"))?;
    let pure =
        [("pure push", u64::MAX), ("pure pull", 0)].map(|(name, threshold)| (name, threshold, 100));
    let hybrid =
        options.active.iter().map(|&active| ("hybrid", options.push_max_followers, active));
    let mut outcomes = Vec::new();
    for (name, push_max_followers, active_percent) in pure.into_iter().chain(hybrid) {
        outcomes
            .push(trial::run(&plan, Scenario { name, push_max_followers, active_percent }).await?);
    }
    Ok(output::print(report::render(&outcomes, &plan))?)
}
