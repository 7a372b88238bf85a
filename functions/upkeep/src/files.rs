//! The files that belong in a backup: word lists, models, encoders and the ledger's archive.

use base64::{Engine, prelude::BASE64_STANDARD};
use futures::future::try_join_all;
use teahouse_api::{Api, Problem, Result};
use teahouse_domain::{Invalid, operations::BackupRecord};
use teahouse_runtime::Bucket;

/// Each folder with the variable that names its bucket, in the order of their keys.
const FOLDERS: [(&str, &str); 4] = [
    ("encoders/", "MODERATION_BUCKET"),
    ("ledger/", "LEDGER_BUCKET"),
    ("models/", "MODERATION_BUCKET"),
    ("wordlists/", "MODERATION_BUCKET"),
];
const FILES_PER_PAGE: u8 = 50;
/// One file can be twice this size, which in Base64 still fits in Lambda's 6 MB.
const BYTES_PER_PAGE: i64 = 2_000_000;

fn bucket(api: &Api, variable: &str) -> Result<Bucket> {
    api.host.bucket(variable).map_err(Problem::internal)
}

/// Reads the files after the key `after`, and returns them with the last one's key.
pub async fn page(api: &Api, after: Option<&str>) -> Result<(Vec<BackupRecord>, Option<String>)> {
    for (folder, variable) in FOLDERS {
        let bucket = &bucket(api, variable)?;
        let listed = bucket.list(folder, after, FILES_PER_PAGE).await?;
        let mut keys = Vec::new();
        let mut bytes = 0;
        for (key, size) in listed {
            bytes += size;
            if bytes > BYTES_PER_PAGE && !keys.is_empty() {
                break;
            }
            keys.push(key);
        }
        let Some(last) = keys.last().cloned() else { continue };
        let reading = keys.into_iter().map(|key| async move {
            let content = BASE64_STANDARD.encode(bucket.get(&key).await?);
            anyhow::Ok(BackupRecord::File { key, content })
        });
        return Ok((try_join_all(reading).await?, Some(last)));
    }
    Ok((Vec::new(), None))
}

pub async fn restore(api: &Api, key: String, content: String) -> Result<()> {
    let invalid = |detail: &str| Invalid::field(detail);
    let is_plain = key.split('/').all(|part| !matches!(part, "" | "." | ".."));
    let folder = FOLDERS.iter().find(|(folder, _)| is_plain && key.starts_with(folder));
    let (_, variable) = folder.ok_or_else(|| invalid("key: names no file that a backup holds"))?;
    let content = BASE64_STANDARD.decode(content).map_err(|_| invalid("content: is not Base64"))?;
    bucket(api, variable)?.put(&key, content).await.map_err(Problem::from)
}
