//! `teahouse bench cost`: the price of each action, and a month's bill. Both are projections.

pub mod bill;
mod site;

use anyhow::{Result, ensure};
use reqwest::Method;
use teahouse_client::output;

use self::{
    bill::{Charges, DAYS_IN_MONTH, FixedCharges},
    site::{Metered, Site},
};

const HOURS_IN_MONTH: f64 = 24.0 * DAYS_IN_MONTH;

#[derive(clap::Args)]
pub struct Options {
    /// API calls in a month.
    #[arg(long, value_name = "N", default_value_t = 1_250_000)]
    calls: u32,
    /// The percentage of calls that read. They are split evenly among timelines, hot feeds, threads
    /// and single posts.
    #[arg(long, value_name = "PERCENT", default_value_t = 90, value_parser = clap::value_parser!(u8).range(..=100))]
    reads: u8,
    /// The percentage of reads, timelines aside, that bear a token.
    #[arg(long, value_name = "PERCENT", default_value_t = 50, value_parser = clap::value_parser!(u8).range(..=100))]
    signed_in: u8,
    /// Posts in a month. Of the other writes, 60% are likes, 30% comments and 10% follows.
    #[arg(long, value_name = "N", default_value_t = 50_000, value_parser = clap::value_parser!(u32).range(..=5_000_000))]
    posts: u32,
    /// Active followers of each post's author.
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(..=10_000))]
    followers: u32,
    /// Users who sign in on a day.
    #[arg(long, value_name = "N", default_value_t = 1_000)]
    daily_users: u32,
}

/// Each action, what one takes, and how many there are in a month.
async fn actions(options: &Options) -> Result<Vec<(&'static str, Metered, f64)>> {
    let reads = f64::from(options.calls) * f64::from(options.reads) / 100.0;
    let posts = f64::from(options.posts);
    let quarter = reads / 4.0;
    let others = f64::from(options.calls) - reads - posts;
    ensure!(others >= 0.0, "--posts: there are only {:.0} calls that write", others + posts);
    let signed_in = quarter * f64::from(options.signed_in) / 100.0;
    let anonymous = quarter - signed_in;

    let site = Site::empty().await?;
    let (post, comment) = site.populate(options.followers).await?;
    let one = format!("/v1/posts/{post}");
    let thread = format!("/v1/posts/{post}/comments");
    let put = async |user: &str, path: String| site.call(user, Method::PUT, &path, None).await;
    let like_comment = async |user: &str| put(user, format!("/v1/comments/{comment}/like")).await;
    Ok(vec![
        ("A timeline page", site.read("/v1/timeline", true).await?, quarter),
        ("A hot page, signed in", site.read("/v1/feed", true).await?, signed_in),
        ("A hot page, anonymous", site.read("/v1/feed", false).await?, anonymous),
        ("A page of comments, signed in", site.read(&thread, true).await?, signed_in),
        ("A page of comments, anonymous", site.read(&thread, false).await?, anonymous),
        ("One post, signed in", site.read(&one, true).await?, signed_in),
        ("One post, anonymous", site.read(&one, false).await?, anonymous),
        ("Posting", site.each(async |_| site.post("writer").await).await?, posts),
        (
            "Commenting",
            site.each(async |user| site.comment(user, &post).await).await?,
            others * 0.3,
        ),
        (
            "Liking a post",
            site.each(async |user| put(user, format!("{one}/like")).await).await?,
            others * 0.4,
        ),
        ("Liking a comment", site.each(like_comment).await?, others * 0.2),
        ("Ranking its thread", site.ranking_after(like_comment("writer")).await?, others * 0.2),
        (
            "Following",
            site.each(async |user| put(user, "/v1/following/newcomer".to_owned()).await).await?,
            others * 0.1,
        ),
        (
            "A user's day: visit, settlement, report",
            Site::empty().await?.a_users_day().await?,
            f64::from(options.daily_users) * DAYS_IN_MONTH,
        ),
        (
            "An hour of schedules, with one section",
            Site::empty().await?.an_hour(options.posts).await?,
            HOURS_IN_MONTH,
        ),
    ])
}

pub async fn run(options: &Options) -> Result<()> {
    let actions = actions(options).await?;
    let mut text = "| Action | Write units | Read units | $ a million | In a month | $ a month |\n|---|---:|---:|---:|---:|---:|\n".to_owned();
    for (name, Metered { write_units, read_units, charges }, count) in &actions {
        let million = charges.total() * 1e6;
        let month = charges.total() * count;
        text += &format!(
            "| {name} | {write_units:.1} | {read_units:.1} | {million:.2} | {count:.0} | {month:.2} |\n"
        );
    }
    let used: Charges = actions.iter().map(|(_, each, count)| each.charges * *count).sum();
    let fixed = FixedCharges::of_the_template()?;
    let empty = Site::empty().await?;
    let idle = empty.an_hour(0).await?.charges * HOURS_IN_MONTH;
    let lines = [
        ("Requests and units", used.requests, idle.requests),
        ("Function time", used.function_time, idle.function_time),
        ("Logs", used.logs, idle.logs),
        ("Keeping a month's writes", used.storage, idle.storage),
        ("Polling empty queues", fixed.polling, fixed.polling),
        ("Metrics", fixed.all_metrics, bill::metrics(empty.stack.metrics_reported())?),
        ("The secret", fixed.secrets, fixed.secrets),
        ("Alarms", fixed.alarms, fixed.alarms),
    ];
    let (used, idle) =
        lines.iter().fold((0.0, 0.0), |(a, b), (_, used, idle)| (a + used, b + idle));
    text += "\n| $ a month | This workload | Idle |\n|---|---:|---:|\n";
    for (name, used, idle) in lines.into_iter().chain([("Total", used, idle)]) {
        text += &format!("| {name} | {used:.2} | {idle:.2} |\n");
    }
    text += "\nA projection at us-east-1 list prices, with no free tier and no data transfer.\n";
    Ok(output::print(text)?)
}
