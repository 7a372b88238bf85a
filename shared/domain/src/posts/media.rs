//! The host's verdict on a post's media, which Teahouse never fetches.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{Post, PostBody};
use crate::{AttachmentKind, Cause, Fingerprint, Stage, Verdict, markdown};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct MediaVerdict {
    /// A hash of the judged URLs. The verdict survives an edit of the text, but not of the media.
    pub media: Fingerprint,
    pub verdict: Verdict,
    pub transcript: Option<String>,
}

impl PostBody {
    /// The URLs of the attachments, followed by those of the images in the text.
    pub fn media_urls(&self) -> Vec<String> {
        let media = self.attachments.iter().filter(|it| it.kind != AttachmentKind::Link);
        let images = markdown::images(self.text.as_deref().unwrap_or_default());
        media.map(|it| it.url.clone()).chain(images).collect()
    }
}

impl MediaVerdict {
    pub fn fingerprint(urls: &[String]) -> Fingerprint {
        Fingerprint::of(&Vec::from_iter(urls.iter().map(String::as_str)))
    }
}

/// Whether `latest` has a URL that is not among the `published` ones.
pub(crate) fn adds_any(latest: &[String], published: Option<Vec<String>>) -> bool {
    let published = HashSet::<_>::from_iter(published.unwrap_or_default());
    latest.iter().any(|url| !published.contains(url))
}

impl Post {
    pub fn media_verdict_on(&self, body: &PostBody) -> Option<&MediaVerdict> {
        self.media_verdict
            .as_ref()
            .filter(|it| it.media == MediaVerdict::fingerprint(&body.media_urls()))
    }

    /// Whether the host may still give a verdict. It cannot undo a rejection or a hold by reports.
    pub fn takes_media_verdict(&self) -> bool {
        let state = self.content.review_state();
        let is_held = state
            .review
            .is_some_and(|it| it.stage == Stage::Held && it.causes.contains(&Cause::MediaPending));
        self.has_unjudged_media() && (state.awaits_screening || is_held)
    }

    /// Leaves a tombstone with no text.
    pub fn delete(&mut self) {
        self.content.delete();
        self.media_verdict = None;
    }

    /// Whether the latest revision has media that nobody has judged or let through.
    pub fn has_unjudged_media(&self) -> bool {
        let published = self.content.public_body().map(PostBody::media_urls);
        self.content.latest_body().is_some_and(|body| {
            self.media_verdict_on(body).is_none() && adds_any(&body.media_urls(), published)
        })
    }
}
