//! JSON Lines: a record on each line, in any order.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value};
use teahouse_client::input;
use teahouse_domain::{operations::ImportRecord, typed};

use super::{restore::Backup, spool::Spool};
use crate::settings::Setting;

/// Raise this only for a change that older releases would misread.
pub const FORMAT_VERSION: u64 = 1;

/// Reads a file. Without `backup`, any rows and files of a backup are skipped.
pub fn read(path: &Path, spool: &mut Spool, mut backup: Option<&mut Backup>) -> Result<()> {
    input::read_json_lines(path, |place, fields| take(place, fields, spool, backup.as_deref_mut()))
}

fn take(
    place: &str,
    mut fields: Map<String, Value>,
    spool: &mut Spool,
    backup: Option<&mut Backup>,
) -> Result<()> {
    let kind = fields.get("type").context("the record has no `type`")?.clone();
    match kind.as_str().unwrap_or_default() {
        "format" => {
            let version = fields.get("version").and_then(Value::as_u64);
            let version = version.context("version: must be a number")?;
            ensure!(
                version <= FORMAT_VERSION,
                "format {version} needs a newer release of Teahouse"
            );
        }
        "setting" => {
            fields.remove("type");
            let setting: Setting = typed(&fields.into())?;
            setting.check()?;
            spool.settings.push((place.to_owned(), setting));
        }
        "row" | "file" | "backup" => backup.into_iter().try_for_each(|it| it.add(&fields))?,
        kind => {
            if kind == "post" {
                // An explicit null means that the post is for timelines only.
                fields.entry("section").or_insert(spool.section.as_str().into());
            }
            spool.add(place, ImportRecord::from_fields(fields)?)?;
        }
    }
    Ok(())
}
