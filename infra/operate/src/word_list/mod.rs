//! `teahouse wordlist`: loads a list from a file.

mod entries;
mod file;

use std::path::PathBuf;

use anyhow::Result;
use reqwest::Method;
use serde_json::json;
use teahouse_client::{RemoteUnlessDryRun, output};
use teahouse_domain::{Category, ListName};
use teahouse_moderation::tidy_words;

use self::file::Layout;

#[derive(clap::Args)]
pub struct Options {
    /// The list to create or replace.
    name: ListName,
    /// A UTF-8 file: text with an entry on each line, a JSON array, or a table if it is named .csv or .tsv.
    file: PathBuf,
    #[arg(long, value_parser = ["block", "hold", "allow"], required_unless_present = "dry_run")]
    action: Option<String>,
    /// What authors are told that they wrote.
    #[arg(long)]
    category: Option<Category>,
    /// Let Chinese entries match only as they are written.
    #[arg(long)]
    no_homophones: bool,
    #[command(flatten)]
    layout: Layout,
    /// Print the entries, and change nothing. No server is needed.
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    remote: RemoteUnlessDryRun,
}

pub async fn run(options: Options) -> Result<()> {
    let words = options.layout.read(&options.file)?;
    let words = tidy_words(&words)?;
    if options.dry_run {
        return Ok(output::print(words.join("\n") + "\n")?);
    }
    let list = json!({ "action": options.action, "words": words, "category": options.category, "homophones": !options.no_homophones });
    options
        .remote
        .client()?
        .json(Method::PUT, &["v1", "admin", "wordlists", options.name.as_str()], Some(&list))
        .await?;
    Ok(output::print(format!("The list {} has {} entries.\n", options.name, words.len()))?)
}
