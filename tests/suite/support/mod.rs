//! A stack for each test, and callers that reach it over HTTP.

mod caller;
mod command;
mod preload;
mod site;
mod tables;

use serde_json::Value;

pub use self::{
    caller::{Caller, Reply},
    command::{Server, teahouse},
    preload::audience,
    site::{Site, TALLY_QUEUES, hs256},
};

pub fn id(object: &Value) -> String {
    object["id"].as_str().unwrap_or_else(|| panic!("no ID in {object}")).to_owned()
}

pub fn ids(objects: &[Value]) -> Vec<String> {
    objects.iter().map(id).collect()
}

pub fn texts(posts: &[Value]) -> Vec<String> {
    posts.iter().map(|post| post["text"].as_str().unwrap().to_owned()).collect()
}

pub fn inbox_writes(meter: &Value) -> f64 {
    meter["write_units_by_kind"]["ViewsTable inbox"].as_f64().unwrap_or(0.0).round()
}

/// Of random histories. `TEAHOUSE_SEEDS=100` plays more.
pub fn seeds() -> impl Iterator<Item = u64> {
    1..=std::env::var("TEAHOUSE_SEEDS").map_or(3, |count| count.parse().unwrap())
}

/// A path segment.
pub fn encoded(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

pub fn repository() -> &'static std::path::Path {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The text of each Rust file below a folder of the repository, by its path within that folder.
pub fn sources(folder: &str) -> std::collections::BTreeMap<String, String> {
    let root = repository().join(folder);
    let files = walkdir::WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let name = path.strip_prefix(&root).unwrap().to_str().unwrap().to_owned();
        (name, std::fs::read_to_string(&path).unwrap())
    };
    files.filter(|path| path.extension().is_some_and(|it| it == "rs")).map(read).collect()
}
