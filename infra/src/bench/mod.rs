//! `teahouse bench`: measures the product on local stacks of its own.

mod graph;
mod timeline;

#[derive(clap::Subcommand)]
pub enum Benchmark {
    /// Compare pure push, pure pull and the hybrid on a follower graph.
    Timeline(timeline::Options),
}

pub async fn run(benchmark: Benchmark) -> anyhow::Result<()> {
    let Benchmark::Timeline(options) = benchmark;
    timeline::run(&options).await
}
