//! The ledger's archive in S3: gzipped JSON Lines, in a folder for each day.
//!
//! Files are only added. Of the lines for one user, day and action, the highest `revision` counts.

use std::{collections::BTreeMap, io::Write};

use anyhow::Result;
use flate2::{Compression, write::GzEncoder};
use serde::Serialize;
use teahouse_domain::{
    Day, Fingerprint, UserId,
    points::{Journal, Line},
};
use teahouse_runtime::{Bucket, Host};

use crate::concurrently;

#[derive(Serialize)]
struct Row<'a> {
    user_id: &'a UserId,
    #[serde(flatten)]
    line: &'a Line,
    revision: u64,
}

pub struct Archive(Bucket);

impl Archive {
    pub fn new(host: &Host) -> Result<Self> {
        host.bucket("LEDGER_BUCKET").map(Self)
    }

    pub async fn store(&self, journals: Vec<(&UserId, &Journal)>) -> Result<()> {
        let mut files = BTreeMap::<Day, String>::new();
        for (user_id, Journal { day, statement, .. }) in journals {
            for line in statement.lines.iter().filter(|_| !user_id.is_probe()) {
                let row = Row { user_id, line, revision: statement.revision };
                *files.entry(*day).or_default() += &(serde_json::to_string(&row)? + "\n");
            }
        }
        concurrently(files.iter().map(|(day, text)| self.put(*day, text)).collect()).await.map(drop)
    }

    /// Stores a file under the hash of its content, so that repeating a page adds nothing.
    async fn put(&self, day: Day, text: &str) -> Result<()> {
        let mut zipped = GzEncoder::new(Vec::new(), Compression::default());
        zipped.write_all(text.as_bytes())?;
        let key = format!("ledger/day={day}/{}.json.gz", Fingerprint::of(&[text]).as_str());
        self.0.put(&key, zipped.finish()?).await
    }
}
