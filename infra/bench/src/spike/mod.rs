//! `teahouse bench spike`: one story at several sizes, each on a stack of its own.

mod isso;
mod reading;

mod story;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use teahouse_client::output;

use self::{isso::Isso, story::Story};
use super::{
    figures::{Figures, table},
    positive,
};

#[derive(clap::Args)]
pub struct Options {
    /// How many top-level comments the story gets: one trial for each. Below 1,000, a list is
    /// spread too late for the budget of the hottest key.
    #[arg(long, value_name = "N", value_delimiter = ',', default_value = "10000,100000", value_parser = clap::value_parser!(u32).range(100..=1_000_000))]
    comments: Vec<u32>,
    /// How many requests, one after another, each median time is of.
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = positive())]
    samples: usize,
    /// The `isso` program, to time it on threads of the same sizes.
    #[arg(long, value_name = "PATH")]
    isso: Option<PathBuf>,
}

pub async fn run(options: &Options) -> Result<()> {
    let mut trials = Vec::new();
    for &size in &options.comments {
        eprintln!("{size} comments…");
        trials.push((size, trial(size, options).await?));
    }
    output::print(table("Comments", &trials))?;
    output::print("\nEvery count is exact, and every comment is listed once.\n")?;
    let over: Vec<_> = trials.iter().flat_map(|(_, figures)| figures.over_budget()).collect();
    ensure!(over.is_empty(), "over budget: {}", over.join("; "));
    Ok(())
}

async fn trial(size: u32, options: &Options) -> Result<Figures> {
    let mut figures = Figures::default();
    let story = Story::open(size).await?;
    // Isso runs first, so that a wrong path does not waste the rest of the trial.
    let rival = match &options.isso {
        Some(program) => Some(Isso::time(program, story.stack.url(), size, options.samples).await?),
        None => None,
    };
    let comments = story.send_spike(&mut figures).await?;
    story.react(&comments, &mut figures).await?;
    story.rank(&comments, &mut figures).await?;
    let page = story.read(options.samples, &mut figures).await?;
    let accepting = story.time_accepting(options.samples, true).await?;
    figures.note("Accepting a comment, ms", accepting);
    figures.note(
        "The same, with screening held back",
        story.time_accepting(options.samples, false).await?,
    );
    if let Some(isso) = rival {
        figures.note("Isso: accepting a comment, ms", isso.accepting);
        figures.note("Isso: first page, ms", isso.first_page);
        figures.note("Times Isso's speed: accepting", isso.accepting / accepting);
        figures.note("Times Isso's speed: first page, cached", isso.first_page / page.cached);
        figures.note("Times Isso's speed: first page, refreshed", isso.first_page / page.refreshed);
    }
    Ok(figures)
}
