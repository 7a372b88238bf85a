//! Media on posts, and the hosts that may serve it.

use serde::{Deserialize, Serialize};
use url::{Host, Url};
use utoipa::ToSchema;

use crate::{Invalid, check_length, text};

pub const MAX_HOSTS: usize = 100;
const MAX_HOST_BYTES: usize = 253;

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
    pub(crate) fn check(&self, index: usize) -> Result<(), Invalid> {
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

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct AttachmentSettings {
    /// Hosts in lower-case ASCII; `*.example.com` stands for its subdomains. With null, an
    /// attachment may be on any host, and no image in a text and no avatar is shown.
    #[schema(required)]
    allowed_hosts: Option<Vec<String>>,
}

impl AttachmentSettings {
    pub fn new(hosts: Option<Vec<String>>) -> Result<Self, Invalid> {
        let Some(hosts) = hosts else { return Ok(Self::default()) };
        check_length("too_many_hosts", "allowed_hosts", hosts.len(), MAX_HOSTS)?;
        let patterns = hosts.iter().enumerate().map(|(index, host)| {
            host_pattern(host.trim()).ok_or_else(|| {
                let form =
                    "a host such as cdn.example.com or *.example.com, with no scheme or port";
                Invalid::new("invalid_host", format!("allowed_hosts[{index}]: must be {form}"))
            })
        });
        Ok(Self { allowed_hosts: Some(patterns.collect::<Result<_, _>>()?) })
    }

    /// Whether readers' browsers may load `url`. Loading it tells its host who is reading.
    pub fn allows(&self, url: &str) -> bool {
        let Some(patterns) = &self.allowed_hosts else { return false };
        plain_host(url).is_some_and(|host| {
            patterns.iter().any(|pattern| match pattern.strip_prefix('*') {
                Some(dotted_parent) => host.ends_with(dotted_parent),
                None => host == *pattern,
            })
        })
    }

    /// Checks each attachment's host. URLs in `kept` always pass, so old posts stay editable.
    pub fn check(&self, attachments: &[Attachment], kept: &[Attachment]) -> Result<(), Invalid> {
        if self.allowed_hosts.is_none() {
            return Ok(());
        }
        let refused = attachments
            .iter()
            .position(|new| !self.allows(&new.url) && kept.iter().all(|old| old.url != new.url));
        refused.map_or(Ok(()), |index| {
            let detail =
                format!("attachments[{index}].url: is not on a host that this site allows");
            Err(Invalid::new("host_not_allowed", detail))
        })
    }
}

fn host_pattern(text: &str) -> Option<String> {
    let (wildcard, name) = text.strip_prefix("*.").map_or(("", text), |name| ("*.", name));
    let host = Host::parse(name).ok()?.to_string();
    (host.len() <= MAX_HOST_BYTES && !host.contains('*')).then(|| format!("{wildcard}{host}"))
}

/// Returns the URL's host, unless a browser and another parser could disagree about it.
fn plain_host(url: &str) -> Option<String> {
    let (_scheme, rest) = url.split_once("://")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let is_plain = !authority.contains(|c: char| c == '\\' || c == '@' || c.is_control());
    let written = Url::parse(&format!("https://{authority}")).ok().filter(|_| is_plain)?;
    let parsed = Url::parse(url).ok()?;
    parsed.host_str().filter(|&host| Some(host) == written.host_str()).map(str::to_owned)
}
