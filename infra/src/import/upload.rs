//! Sends records in batches, a few at a time, and counts what became of them.

use std::{collections::BTreeMap, fmt};

use anyhow::{Result, ensure};
use teahouse_api::MAX_BODY_BYTES;
use teahouse_domain::import::{
    EXTERNAL_ID_TAKEN, ImportBatch, ImportOutcome, ImportRecord, MAX_BATCH_RECORDS,
};
use tokio::task::JoinSet;

use crate::client::Client;

const BATCHES_AT_ONCE: usize = 4;
/// Leaves room for the commas and the flags.
const MAX_BATCH_BYTES: usize = MAX_BODY_BYTES - 1_024;
const REFUSALS_SHOWN: usize = 20;

#[derive(Clone, Copy, clap::Args)]
pub struct Flags {
    /// Credit points for what is imported, on its original days.
    #[arg(long)]
    pub with_points: bool,
    /// Screen what was published at the source, instead of trusting it.
    #[arg(long)]
    pub screen: bool,
}

/// A record's kind, and where its source has it.
type Label = (&'static str, String);

pub struct Upload {
    client: Client,
    flags: Flags,
    open: Vec<(Label, ImportRecord)>,
    open_bytes: usize,
    sending: JoinSet<Result<Vec<(Label, ImportOutcome)>>>,
    summary: Summary,
}

impl Upload {
    pub fn new(client: Client, flags: Flags) -> Self {
        Self {
            client,
            flags,
            open: Vec::new(),
            open_bytes: 0,
            sending: JoinSet::new(),
            summary: Summary::default(),
        }
    }

    /// A record may refer only to those added before the last [`Self::flush`].
    pub async fn add(&mut self, place: String, record: ImportRecord) -> Result<()> {
        let kind = match record {
            ImportRecord::User(_) => "users",
            ImportRecord::Post(_) => "posts",
            ImportRecord::Comment(_) => "comments",
            ImportRecord::Like(_) => "likes",
            ImportRecord::Follow(_) => "follows",
        };
        let bytes = serde_json::to_vec(&record)?.len();
        if bytes > MAX_BATCH_BYTES {
            self.summary
                .refuse((kind, place), &format!("has {bytes} bytes, more than a request can hold"));
            return Ok(());
        }
        if self.open.len() == MAX_BATCH_RECORDS || self.open_bytes + bytes > MAX_BATCH_BYTES {
            self.send_open_batch().await?;
        }
        self.open.push(((kind, place), record));
        self.open_bytes += bytes;
        Ok(())
    }

    /// Counts something of the source that has no counterpart here.
    pub fn skip(&mut self, reason: &'static str) {
        *self.summary.skipped.entry(reason).or_default() += 1;
    }

    /// Counts something that should have become a record, and could not.
    pub fn refuse(&mut self, kind: &'static str, place: String, cause: &str) {
        self.summary.refuse((kind, place), cause);
    }

    /// Returns once the server has answered for every record.
    pub async fn flush(&mut self) -> Result<()> {
        self.send_open_batch().await?;
        self.wait_until_sending(0).await
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    async fn send_open_batch(&mut self) -> Result<()> {
        if self.open.is_empty() {
            return Ok(());
        }
        self.wait_until_sending(BATCHES_AT_ONCE - 1).await?;
        let (labels, records): (Vec<_>, Vec<_>) = self.open.drain(..).unzip();
        self.open_bytes = 0;
        let (client, Flags { with_points, screen }) = (self.client.clone(), self.flags);
        self.sending.spawn(async move {
            let report = client.import(&ImportBatch { records, with_points, screen }).await?;
            Ok(labels.into_iter().zip(report.outcomes).collect())
        });
        Ok(())
    }

    async fn wait_until_sending(&mut self, at_most: usize) -> Result<()> {
        while self.sending.len() > at_most
            && let Some(answered) = self.sending.join_next().await
        {
            for (label, outcome) in answered?? {
                let counts = self.summary.kinds.entry(label.0).or_default();
                match outcome {
                    ImportOutcome::Created => counts.created += 1,
                    ImportOutcome::Unchanged => counts.unchanged += 1,
                    ImportOutcome::Refused { code, detail } => {
                        // Going on would hang this source's comments and likes on another's posts.
                        let advice = "if this is a second site, give it its own --site";
                        ensure!(code != EXTERNAL_ID_TAKEN, "{}: {detail}; {advice}", label.1);
                        self.summary.refuse(label, &detail);
                    }
                }
            }
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Summary {
    kinds: BTreeMap<&'static str, Counts>,
    skipped: BTreeMap<&'static str, u64>,
    first_refusals: Vec<String>,
}

#[derive(Default)]
struct Counts {
    created: u64,
    unchanged: u64,
    refused: u64,
}

impl Summary {
    fn refuse(&mut self, (kind, place): Label, cause: &str) {
        self.kinds.entry(kind).or_default().refused += 1;
        if self.first_refusals.len() < REFUSALS_SHOWN {
            self.first_refusals.push(format!("{place}: {cause}"));
        }
    }

    pub fn refused(&self) -> u64 {
        self.kinds.values().map(|counts| counts.refused).sum()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (kind, Counts { created, unchanged, refused }) in &self.kinds {
            writeln!(f, "{kind}: {created} created, {unchanged} unchanged, {refused} refused")?;
        }
        for (reason, count) in &self.skipped {
            writeln!(f, "skipped: {count} {reason}")?;
        }
        self.first_refusals.iter().try_for_each(|refusal| writeln!(f, "refused: {refusal}"))
    }
}
