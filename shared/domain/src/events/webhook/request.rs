//! The HTTP request that tells one webhook of one event.

use base64::{Engine, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde_json::{Value, json};
use sha2::Sha256;
use url::Url;

use super::{AllowedTargets, Announcement, Format, Webhook, key_in};
use crate::{Fingerprint, Invalid, text};

const MAX_CHAT_BYTES: usize = 3_000;

/// A `POST` of JSON.
pub struct WebhookRequest {
    pub url: Url,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

fn signature(key: &[u8], text: &str) -> Option<String> {
    Some(STANDARD.encode(
        Hmac::<Sha256>::new_from_slice(key).ok()?.chain_update(text).finalize().into_bytes(),
    ))
}

impl Announcement {
    /// Formats the event for a chat, one field to a line. It begins with "Teahouse", which a
    /// DingTalk robot can use as its keyword.
    fn for_people(&self, stack: &str) -> String {
        let mut lines = vec![format!("Teahouse ({stack}): {}", self.kind)];
        for (name, value) in self.data.as_object().into_iter().flatten() {
            match value {
                Value::Null => {}
                Value::String(text) => {
                    lines.push(format!("{name}: {}", text.replace(char::is_control, " ")))
                }
                other => lines.push(format!("{name}: {other}")),
            }
        }
        text::beginning(&lines.join("\n"), MAX_CHAT_BYTES).to_owned()
    }
}

impl Webhook {
    /// Builds the request. `now` must be the real time, which receivers compare with their own.
    pub fn request(
        &self,
        announcement: &Announcement,
        stack: &str,
        allowed: AllowedTargets,
        now: Timestamp,
    ) -> Result<WebhookRequest, Invalid> {
        let mut url = allowed.check_url(&self.url)?;
        let mut headers = Vec::new();
        let body = match self.format {
            Format::Standard => {
                // An event's ID can contain a user's ID, which may not be valid in a header.
                let id = format!("msg_{}", Fingerprint::of(&[&announcement.id]).as_str());
                let body = json!(announcement).to_string();
                let seconds = now.as_second().to_string();
                let old = self
                    .old_secret
                    .iter()
                    .filter(|(_, until)| now < *until)
                    .map(|(secret, _)| secret);
                let signatures = self.secret.iter().chain(old).filter_map(|secret| {
                    Some(format!(
                        "v1,{}",
                        signature(&key_in(secret)?, &format!("{id}.{seconds}.{body}"))?
                    ))
                });
                let signatures = Vec::from_iter(signatures).join(" ");
                headers = vec![
                    ("webhook-id", id),
                    ("webhook-timestamp", seconds),
                    ("webhook-signature", signatures),
                ];
                body
            }
            Format::Slack => {
                // Without escaping, a user's ID could be `<!channel>`, which alerts everyone.
                let text = announcement
                    .for_people(stack)
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                json!({ "text": text, "mrkdwn": false, "unfurl_links": false }).to_string()
            }
            Format::Dingtalk => {
                let millis = now.as_millisecond().to_string();
                let sign = self
                    .secret
                    .as_ref()
                    .and_then(|it| signature(it.as_bytes(), &format!("{millis}\n{it}")));
                if let Some(sign) = sign {
                    url.query_pairs_mut()
                        .append_pair("timestamp", &millis)
                        .append_pair("sign", &sign);
                }
                json!({ "msgtype": "text", "text": { "content": announcement.for_people(stack) } })
                    .to_string()
            }
        };
        Ok(WebhookRequest { url, headers, body })
    }
}
