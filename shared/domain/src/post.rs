//! Posts.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use crate::{
    Invalid,
    content::{Content, Origin},
    ids::{ExternalId, Fingerprint, PostId, SectionId, UserId},
    markdown, text,
};

pub const MAX_ATTACHMENTS: usize = 10;
pub const MAX_CUSTOM_BYTES: usize = 4_096;
pub const MAX_CUSTOM_NESTING: usize = 16;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Post {
    #[serde(flatten)]
    pub head: PostHead,
    pub content: Content<PostBody>,
    /// Outlives deletion, so that a late repeat of the request is still recognised.
    pub request: Fingerprint,
    pub external_id: Option<ExternalId>,
    pub url: Option<String>,
}

/// What never changes about a post. It holds no user text, so events carry it whole.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PostHead {
    pub id: PostId,
    pub author: UserId,
    pub section: Option<SectionId>,
    pub created_at: Timestamp,
    pub origin: Origin,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PostBody {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub custom: Option<Custom>,
}

impl PostBody {
    /// Checks what a user submits.
    pub fn check(&self) -> Result<(), Invalid> {
        if self.attachments.is_empty() && self.text.as_deref().is_none_or(text::is_blank) {
            return Err(Invalid::new("empty_text", "text: a post needs text or an attachment"));
        }
        self.check_limits()
    }

    /// Checks an imported post, which may have been empty at its source.
    pub fn check_limits(&self) -> Result<(), Invalid> {
        if let Some(title) = &self.title {
            text::TITLE.check("title", title)?;
        }
        if let Some(body) = &self.text {
            text::POST_TEXT.check("text", body)?;
            markdown::check("text", body)?;
        }
        if self.attachments.len() > MAX_ATTACHMENTS {
            let count = self.attachments.len();
            let detail = format!("attachments: has {count}; the limit is {MAX_ATTACHMENTS}");
            return Err(Invalid::new("too_many_attachments", detail));
        }
        self.attachments.iter().enumerate().try_for_each(|(index, item)| item.check(index))
    }
}

/// Media that the host app stores and serves.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Attachment {
    #[serde(rename = "type")]
    pub kind: AttachmentKind,
    pub url: String,
    /// Required for audio.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration_seconds: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum AttachmentKind {
    Audio,
    Image,
    Video,
    Link,
}

impl Attachment {
    fn check(&self, index: usize) -> Result<(), Invalid> {
        text::check_web_url(&format!("attachments[{index}].url"), &self.url)?;
        let cause = match self.duration_seconds {
            None if self.kind == AttachmentKind::Audio => "is required for audio",
            Some(seconds) if !(0.001..=604_800.0).contains(&seconds) => {
                "must be between 0.001 and 604800"
            }
            _ => return Ok(()),
        };
        let detail = format!("attachments[{index}].duration_seconds: {cause}");
        Err(Invalid::new("invalid_attachment", detail))
    }
}

/// The host app's own fields, kept as JSON text because DynamoDB refuses some JSON numbers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Custom(String);

impl Custom {
    pub fn new(fields: Map<String, Value>) -> Result<Self, Invalid> {
        let value = Value::Object(fields);
        let json = value.to_string();
        let cause = if json.len() > MAX_CUSTOM_BYTES {
            format!("has {} bytes; the limit is {MAX_CUSTOM_BYTES}", json.len())
        } else if nesting(&value) > MAX_CUSTOM_NESTING {
            format!("is nested more than {MAX_CUSTOM_NESTING} deep")
        } else {
            return Ok(Self(json));
        };
        Err(Invalid::new("custom_too_large", format!("custom: {cause}")))
    }

    pub fn fields(&self) -> Map<String, Value> {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

fn nesting(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(nesting).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(nesting).max().unwrap_or(0),
        _ => 0,
    }
}
