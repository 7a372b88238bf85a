//! An encoder's file: run here, or given to a stack.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;
use teahouse_client::Client;
use teahouse_domain::{
    CommentId, ModelId, Status,
    operations::ImportRecord,
    semantics::{ENCODER_PART_BYTES, EncoderParts, Vector},
};
use teahouse_encoder::{Encoded, Encoder};

const TEXTS_PER_STEP: usize = 64;
const COMMENTS_PER_REQUEST: usize = 100;

pub struct EncoderFile {
    pub id: ModelId,
    bytes: Vec<u8>,
    encoder: Encoder,
}

fn progress(doing: &str, count: usize) -> Result<ProgressBar> {
    let style = ProgressStyle::with_template(&format!(
        "{doing}: {{human_pos}} of {{human_len}}, {{eta}} left"
    ))?;
    Ok(ProgressBar::new(count.try_into()?).with_style(style))
}

impl EncoderFile {
    pub fn open(path: &Path) -> Result<Self> {
        let context = || format!("cannot read {}", path.display());
        let bytes = fs::read(path).with_context(context)?;
        let encoder = Encoder::load(&bytes).with_context(context)?;
        Ok(Self { id: EncoderParts::of(&bytes).id(), bytes, encoder })
    }

    pub fn encode(&self, texts: &[&str]) -> Result<Vec<Encoded>> {
        let progress = progress("Encoding", texts.len())?;
        let mut encoded = Vec::new();
        for texts in texts.chunks(TEXTS_PER_STEP) {
            encoded.extend(self.encoder.encode(texts)?);
            progress.inc(texts.len().try_into()?);
        }
        Ok(encoded)
    }

    /// Encodes texts as screening does, with `None` for one that is too long to be read whole.
    pub fn whole_vectors(&self, texts: &[&str]) -> Result<Vec<Option<Vector>>> {
        Ok(self.encode(texts)?.into_iter().map(|it| it.is_whole.then_some(it.vector)).collect())
    }

    /// Uploads the encoder and switches to it. Returns whether the live model can screen with it.
    pub async fn install(&self, client: &Client) -> Result<bool> {
        #[derive(Deserialize)]
        struct Part {
            receipt: String,
        }
        #[derive(Deserialize)]
        struct Installed {
            screens: bool,
        }
        let parts = self.bytes.chunks(ENCODER_PART_BYTES);
        let mut receipts = Vec::new();
        for part in progress("Uploading", parts.len())?.wrap_iter(parts) {
            let uploaded =
                client.upload(&["v1", "admin", "encoder", "parts"], part.to_vec()).await?;
            receipts.push(Part::deserialize(uploaded)?.receipt);
        }
        let body = json!({ "parts": receipts });
        let installed = client.json(Method::PUT, &["v1", "admin", "encoder"], Some(&body)).await?;
        Ok(Installed::deserialize(installed)?.screens)
    }
}

/// Every published comment, the newest first.
pub async fn published_comments(client: &Client) -> Result<Vec<CommentId>> {
    let mut comments = Vec::new();
    let reading = client.each(&["v1", "export"], |record| {
        if let ImportRecord::Comment(it) = record
            && it.status == Some(Status::Published)
        {
            comments.push((it.created_at, CommentId::imported_as(&it.external_id)));
        }
        Ok(())
    });
    reading.await?;
    comments.sort_unstable();
    Ok(comments.into_iter().rev().map(|it| it.1).collect())
}

pub async fn backfill(client: &Client, comments: &[CommentId]) -> Result<()> {
    for comments in comments.chunks(COMMENTS_PER_REQUEST) {
        let body = json!({ "comments": comments });
        client.json(Method::POST, &["v1", "admin", "encoder", "backfill"], Some(&body)).await?;
    }
    Ok(())
}
