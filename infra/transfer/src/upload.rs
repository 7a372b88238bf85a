//! Sends records in batches, a few at a time, and counts what became of them.

use anyhow::{Result, ensure};
use teahouse_api::MAX_BODY_BYTES;
use teahouse_client::Client;
use teahouse_domain::operations::{
    Alteration, EXTERNAL_ID_TAKEN, ImportBatch, ImportOutcome, ImportRecord, MAX_BATCH_RECORDS,
    RecordReport,
};
use tokio::task::JoinSet;

use super::summary::{RecordStatus, Summary, kind_of};

const BATCHES_AT_ONCE: usize = 4;
/// This leaves room for the commas and the flags.
const MAX_BATCH_BYTES: usize = MAX_BODY_BYTES - 1_024;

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
    sending: JoinSet<Result<Vec<(Label, RecordReport)>>>,
    pub summary: Summary,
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
        let kind = kind_of(&record);
        let bytes = serde_json::to_vec(&record)?.len();
        if bytes > MAX_BATCH_BYTES {
            self.summary.refuse(
                kind,
                &place,
                format_args!("has {bytes} bytes, more than a request can hold"),
            );
            return Ok(());
        }
        if self.open.len() == MAX_BATCH_RECORDS || self.open_bytes + bytes > MAX_BATCH_BYTES {
            self.send_open_batch().await?;
        }
        self.open.push(((kind, place), record));
        self.open_bytes += bytes;
        Ok(())
    }

    /// Returns once the server has answered for every record.
    pub async fn flush(&mut self) -> Result<()> {
        self.send_open_batch().await?;
        self.wait_until_sending(0).await
    }

    async fn send_open_batch(&mut self) -> Result<()> {
        if self.open.is_empty() {
            return Ok(());
        }
        self.wait_until_sending(BATCHES_AT_ONCE - 1).await?;
        let (labels, records): (Vec<_>, Vec<_>) = self.open.drain(..).unzip();
        self.open_bytes = 0;
        let client = self.client.clone();
        let Flags { with_points, screen } = self.flags;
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
            for (label, report) in answered?? {
                self.count(label, report)?;
            }
        }
        Ok(())
    }

    fn count(&mut self, (kind, place): Label, report: RecordReport) -> Result<()> {
        for alteration in report.altered {
            let what = match alteration {
                Alteration::FutureTime => {
                    "items dated in the future, which get the time of this import"
                }
                Alteration::UrlTaken => "posts whose link stays with another thread",
            };
            self.summary.alter(what, &place);
        }
        let (status, remark) = match report.outcome {
            ImportOutcome::Created => (RecordStatus::Created, None),
            ImportOutcome::Unchanged => (RecordStatus::Unchanged, None),
            ImportOutcome::Updated => {
                (RecordStatus::Updated, Some(("updated", "items that have changed at the source")))
            }
            ImportOutcome::Kept => (
                RecordStatus::Kept,
                Some(("kept", "items that differ from the file because they have changed here")),
            ),
            ImportOutcome::Merged => (
                RecordStatus::Merged,
                Some(("merged", "posts into the thread that their page has here")),
            ),
            ImportOutcome::Refused { code, detail } => {
                // Going on would hang this source's comments and likes on another's posts.
                let advice = "if this is a second site, give it its own --site, or IDs of its own";
                ensure!(code != EXTERNAL_ID_TAKEN, "{place}: {detail}; {advice}");
                self.summary.refuse(kind, &place, detail);
                return Ok(());
            }
        };
        self.summary.count(kind, status);
        remark.into_iter().for_each(|(verb, what)| self.summary.remark(verb, what, &place));
        Ok(())
    }
}
