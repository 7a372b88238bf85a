//! `teahouse redrive`: sends dead letters back to their queues, through the HTTP API.

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use teahouse_client::{Client, Remote, output};

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    remote: Remote,
    /// Only the dead-letter queues whose names contain this, such as CommentScreen.
    #[arg(long, value_name = "NAME", default_value = "")]
    queue: String,
    /// Count the messages, and move none.
    #[arg(long)]
    dry_run: bool,
}

#[derive(Deserialize)]
struct DeadLetters {
    queues: Vec<Queue>,
}

#[derive(Deserialize)]
pub struct Queue {
    pub name: String,
    pub waiting: u64,
}

pub async fn queues(client: &Client) -> Result<Vec<Queue>> {
    let found = client.json(Method::GET, &["v1", "admin", "dead-letters"], None).await?;
    Ok(DeadLetters::deserialize(found)?.queues)
}

pub async fn run(options: Options) -> Result<()> {
    let client = options.remote.client()?;
    let mut queues = queues(&client).await?;
    let known = Vec::from_iter(queues.iter().map(|queue| queue.name.as_str())).join(", ");
    queues.retain(|queue| queue.name.to_lowercase().contains(&options.queue.to_lowercase()));
    ensure!(!queues.is_empty(), "--queue: `{}` is in none of {known}", options.queue);
    queues.retain(|queue| queue.waiting > 0);
    if queues.is_empty() {
        output::print("No dead letters.\n")?;
    }
    for queue in queues {
        let moved = if options.dry_run { 0 } else { redrive(&client, &queue).await? };
        output::print(format!("{}: {} found, {moved} sent back\n", queue.name, queue.waiting))?;
    }
    Ok(())
}

/// Moves only as many as were waiting, so that a message that fails again does not loop.
async fn redrive(client: &Client, queue: &Queue) -> Result<u64> {
    let path = ["v1", "admin", "dead-letters", "redrive"];
    let mut moved = 0;
    while moved < queue.waiting {
        let request = json!({ "queue": queue.name, "limit": queue.waiting - moved });
        let answer = client.json(Method::POST, &path, Some(&request)).await?;
        match answer.get("moved").and_then(|count| count.as_u64()).context("no count came back")? {
            0 => break,
            more => moved += more,
        }
    }
    Ok(moved)
}
