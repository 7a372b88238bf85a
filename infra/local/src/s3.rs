//! As much of S3 as the functions use. A bucket is a folder in the data folder.

use std::{
    fs,
    path::{Component, Path},
};

use anyhow::{Context, Result, ensure};
use axum::{
    Json,
    extract::Query,
    http::{Method, StatusCode, Uri},
    response::{IntoResponse, Response},
};
use serde::Deserialize;
use walkdir::WalkDir;

use super::{
    Cloud, dead_letters,
    endpoint::{PATH, access, authorize},
};

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct ListQuery {
    prefix: String,
    start_after: Option<String>,
    max_keys: usize,
}

pub fn serve(
    cloud: &Cloud,
    caller: &str,
    method: &Method,
    uri: &Uri,
    body: &[u8],
) -> Result<Response> {
    let path = percent_encoding::percent_decode_str(uri.path()).decode_utf8()?;
    let path = path.strip_prefix(PATH).context("the call names no bucket")?.trim_start_matches('/');
    let (bucket, key) = path.split_once('/').unwrap_or((path, ""));
    let name = format!("buckets/{bucket}/{key}");
    let stays_inside = Path::new(&name).components().all(|it| matches!(it, Component::Normal(_)));
    ensure!(stays_inside, "the key cannot be a file's name");
    let (action, resource) = match *method {
        Method::GET if key.is_empty() => ("s3:ListBucket", bucket.to_owned()),
        Method::GET => ("s3:GetObject", format!("{bucket}/*")),
        _ => ("s3:PutObject", format!("{bucket}/*")),
    };
    authorize(cloud, caller, access(action, &resource))?;
    cloud.meter.record(|usage| usage.s3_requests += 1);
    let file = cloud.data.file(&name);
    Ok(match *method {
        Method::GET if key.is_empty() => list(&file, &Query::try_from_uri(uri)?.0)?.into_response(),
        Method::GET if bucket == dead_letters::STREAM_BUCKET => {
            Json(cloud.failed_stream_batch(key)?).into_response()
        }
        Method::GET => fs::read(file)?.into_response(),
        _ => {
            fs::create_dir_all(file.parent().context("the key is empty")?)?;
            cloud.data.replace(&name, body)?;
            StatusCode::OK.into_response()
        }
    })
}

fn list(bucket: &Path, query: &ListQuery) -> Result<String> {
    let mut objects = Vec::new();
    // The folder is made with the bucket's first object.
    for entry in WalkDir::new(bucket).into_iter().filter(|_| bucket.exists()) {
        let entry = entry?;
        let parts = entry.path().strip_prefix(bucket)?.iter().map(|part| part.to_string_lossy());
        let key = Vec::from_iter(parts).join("/");
        if entry.file_type().is_file()
            && key.starts_with(&query.prefix)
            && Some(&key) > query.start_after.as_ref()
        {
            objects.push((key, entry.metadata()?.len()));
        }
    }
    objects.sort();
    let contents = objects.iter().take(query.max_keys).map(|(key, size)| {
        format!(
            "<Contents><Key>{}</Key><Size>{size}</Size></Contents>",
            quick_xml::escape::escape(key)
        )
    });
    Ok(format!("<ListBucketResult>{}</ListBucketResult>", String::from_iter(contents)))
}
