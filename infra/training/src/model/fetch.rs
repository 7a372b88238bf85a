//! `teahouse model fetch`: makes an encoder's file of a published model.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::redirect::Policy;
use teahouse_client::{http_client, output};
use teahouse_domain::semantics::{ENCODER_PART_BYTES, EncoderParts, MAX_ENCODER_PARTS};
use teahouse_encoder::{Encoder, SOURCE_FILES, pack};
use url::Url;

const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
const MAX_FILE_BYTES: usize = ENCODER_PART_BYTES * MAX_ENCODER_PARTS;
/// Packing shrinks a model to no less than a quarter.
const MAX_SOURCE_BYTES: usize = 4 * MAX_FILE_BYTES;

#[derive(clap::Args)]
pub struct Options {
    /// The file to write.
    file: PathBuf,
    /// A Sentence Transformers model on Hugging Face, or a folder that holds one.
    #[arg(long, value_name = "NAME|DIR", default_value = DEFAULT_MODEL)]
    from: String,
    /// A branch or a commit of it.
    #[arg(long, default_value = "main")]
    revision: String,
    /// Hugging Face, or a mirror.
    #[arg(long, value_name = "URL", env = "HF_ENDPOINT", default_value = "https://huggingface.co")]
    hub: Url,
}

pub async fn run(options: &Options) -> Result<()> {
    let folder = Path::new(&options.from);
    let mut files = BTreeMap::new();
    for name in SOURCE_FILES {
        let content = if folder.is_dir() {
            fs::read(folder.join(name))
                .with_context(|| format!("cannot read {}", folder.join(name).display()))?
        } else {
            let failure = || {
                format!(
                    "`{}` is no folder, and {} did not give its {name}",
                    options.from, options.hub
                )
            };
            download(options, name).await.with_context(failure)?
        };
        files.insert(name, content);
    }
    let packed = pack(&files).and_then(|file| {
        ensure!(
            file.len() <= MAX_FILE_BYTES,
            "it makes {} bytes; the limit is {MAX_FILE_BYTES}",
            file.len()
        );
        Encoder::load(&file)?.encode(&["茶"]).map(|_| file)
    });
    let file = packed.with_context(|| format!("cannot use {}", options.from))?;
    let path = options.file.display();
    fs::write(&options.file, &file).with_context(|| format!("cannot write {path}"))?;
    let id = EncoderParts::of(&file).id();
    let bytes = file.len();
    Ok(output::print(format!(
        "Wrote the encoder {id}: {bytes} bytes. To use it: teahouse model encoder {path}\n"
    ))?)
}

async fn download(Options { from, revision, hub, .. }: &Options, name: &str) -> Result<Vec<u8>> {
    let is_name = from.split('/').count() <= 2
        && from.split('/').all(|it| it.starts_with(char::is_alphanumeric));
    ensure!(is_name, "a model's name is OWNER/NAME");
    let mut url = hub.clone();
    url.path_segments_mut()
        .map_err(|()| anyhow!("that is no base URL"))?
        .pop_if_empty()
        .extend(from.split('/').chain(["resolve", revision]).chain(name.split('/')));
    // Large files are served from another host.
    let http = http_client(hub)?.redirect(Policy::default()).read_timeout(Duration::from_mins(5));
    let mut response = http.build()?.get(url).send().await?.error_for_status()?;
    let progress = ProgressBar::new(response.content_length().unwrap_or(0)).with_style(
        ProgressStyle::with_template(&format!("{name}: {{bytes}} of {{total_bytes}}"))?,
    );
    let mut content = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        progress.inc(chunk.len().try_into()?);
        content.extend_from_slice(&chunk);
        ensure!(content.len() <= MAX_SOURCE_BYTES, "it is larger than {MAX_SOURCE_BYTES} bytes");
    }
    progress.finish_and_clear();
    Ok(content)
}
