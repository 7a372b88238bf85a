//! JSON that comes from outside, read into its type.

use serde::de::DeserializeOwned;
use serde_ignored::Path;
use serde_json::Value;

use crate::Invalid;

/// An error quotes the offending value, which can be as long as the input.
const MAX_DETAIL_CHARS: usize = 400;

/// Reads `value` as a `T`, and refuses an unknown field at any depth. The types cannot do that
/// themselves, because many are also stored, and stored data may have a newer release's fields.
pub fn typed<T: DeserializeOwned>(value: &Value) -> Result<T, Invalid> {
    let mut unknown = None;
    let mut note = |path: Path<'_>| {
        unknown.get_or_insert_with(|| field_name(&path));
    };
    let parsed =
        serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note));
    let detail = match (parsed, unknown) {
        (Ok(parsed), None) => return Ok(parsed),
        (Ok(_), Some(field)) => format!("{field}: unknown field"),
        (Err(error), Some(field)) => format!("{field}: unknown field; {error}"),
        (Err(error), None) if error.path().iter().len() == 0 => format!("body: {}", error.inner()),
        (Err(error), None) => error.to_string(),
    };
    Err(Invalid::field(detail.chars().take(MAX_DETAIL_CHARS).collect::<String>()))
}

/// Writes a path in the form `attachments[0].title`.
fn field_name(path: &Path<'_>) -> String {
    match path {
        Path::Root => String::new(),
        Path::Seq { parent, index } => format!("{}[{index}]", field_name(parent)),
        Path::Map { parent, key } => match field_name(parent) {
            outer if outer.is_empty() => key.clone(),
            outer => format!("{outer}.{key}"),
        },
        Path::Some { parent }
        | Path::NewtypeStruct { parent }
        | Path::NewtypeVariant { parent } => field_name(parent),
    }
}
