//! `teahouse bench embed`: the function's own binary, on one thread, fed by its queue.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use futures::FutureExt;
use jiff::Timestamp;
use reqwest::Method;
use serde_json::{Value, json};
use teahouse_client::output;
use teahouse_training::model::encoder::{EncoderFile, backfill, published_comments};
use tokio::sync::Mutex;

use super::{
    calls::comment_text, cost::bill::price::GB_SECOND, site_with, startup::instance::Instance,
    worker::megabytes,
};

/// This is the memory size in the template.
const MEMORY_GB: f64 = 1_769.0 / 1_024.0;

#[derive(clap::Args)]
pub struct Options {
    /// The `embed` function's binary.
    #[arg(long, value_name = "FILE")]
    binary: PathBuf,
    /// A file from `teahouse model fetch`.
    #[arg(long, value_name = "FILE")]
    encoder: PathBuf,
    /// How many comments to time.
    #[arg(long, value_name = "N", default_value_t = 640, value_parser = clap::value_parser!(u16).range(1..))]
    comments: u16,
}

pub async fn run(options: &Options) -> Result<()> {
    let (stack, host) = site_with(|it| it.embeddings = true).await?;
    let now = Timestamp::now();
    let post = json!({ "type": "post", "external_id": "post", "author": "a", "text": "t", "created_at": now });
    let comments = (0..=usize::from(options.comments)).map(|nth| {
        json!({ "type": "comment", "external_id": nth.to_string(), "on": { "post": "post" },
            "author": format!("u{nth}"), "text": comment_text(nth), "created_at": now })
    });
    for records in Vec::from_iter([post].into_iter().chain(comments)).chunks(100) {
        host.json(Method::POST, &["v1", "import"], Some(&json!({ "records": records }))).await?;
    }
    stack.drain().await?;
    EncoderFile::open(&options.encoder)?.install(&host).await?;
    let comments = published_comments(&host).await?;
    let (first, rest) = comments.split_at_checked(1).context("no comment was imported")?;

    let mut variables = stack.environment_of("embed")?;
    variables.insert("RAYON_NUM_THREADS".to_owned(), "1".to_owned());
    let instance = Instance::start(&options.binary, &[], &variables).await?;
    let running = Arc::new(Mutex::new((Some(instance), Duration::ZERO)));
    let shared = running.clone();
    stack.replace_function(
        "embed",
        Box::new(move |payload| {
            let running = shared.clone();
            async move {
                let (instance, busy) = &mut *running.lock().await;
                let began = Instant::now();
                let payload: Value = serde_json::from_str(&payload)?;
                let answer = instance.as_mut().context("it has stopped")?.invoke(&payload).await;
                *busy += began.elapsed();
                answer
            }
            .boxed()
        }),
    );
    let seconds_for = async |comments| {
        stack.meter().reset();
        backfill(&host, comments).await?;
        stack.drain().await?;
        anyhow::Ok(std::mem::take(&mut running.lock().await.1).as_secs_f64())
    };
    let cold = seconds_for(first).await?;
    let count = f64::from(options.comments);
    let each = seconds_for(rest).await? / count;
    let usage = stack.meter().read();
    let peak = running.lock().await.0.take().context("it has stopped")?.stop().await?;
    Ok(output::print(format!(
        "| Figure | Value |\n|---|---:|\n| First comment of a new instance, s | {cold:.1} |\n\
         | Each later comment, ms | {:.1} |\n| Peak memory, MB | {} |\n\
         | Write and read units for each | {:.1}, {:.1} |\n\
         | Projected for a million: function time | ${:.2} |\n\
         | Projected for a million: tables and queues | ${:.2} |\n",
        each * 1e3,
        megabytes(peak),
        usage.write_units / count,
        usage.read_units / count,
        each * MEMORY_GB * GB_SECOND * 1e6,
        usage.usd / count * 1e6,
    ))?)
}
