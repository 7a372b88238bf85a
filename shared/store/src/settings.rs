//! The site's settings. Each kind is one fact, absent until an operator changes its defaults.

use teahouse_domain::{
    attachment::AttachmentSettings,
    backup::Provenance,
    controls::Controls,
    moderation::ModerationSettings,
    points::PushSettings,
    ranking::HomePins,
    semantic::{EncoderSettings, Topics},
    timeline::TimelineSettings,
    webhook::Webhooks,
};

use crate::{Fact, Read, Record, Result, Store, facts::record, keys};

record!(TimelineSettings, "timeline_settings", |_: ()| keys::settings("timeline"));
record!(AttachmentSettings, "attachment_settings", |_: ()| keys::settings("attachments"));
record!(HomePins, "home_pins", |_: ()| keys::settings("pins"));
record!(Controls, "controls", |_: ()| keys::settings("controls"));
record!(PushSettings, "push_settings", |_: ()| keys::settings("push"));
record!(ModerationSettings, "moderation_settings", |_: ()| keys::settings("moderation"));
record!(Webhooks, "webhooks", |_: ()| keys::settings("webhooks"));
record!(EncoderSettings, "encoder_settings", |_: ()| keys::settings("encoder"));
record!(Topics, "topics", |_: ()| keys::settings("topics"));
record!(Provenance, "provenance", |_: ()| keys::settings("provenance"));

impl Fact for Provenance {}
impl Fact for EncoderSettings {}
impl Fact for Topics {}
impl Fact for Webhooks {}
impl Fact for ModerationSettings {}
impl Fact for PushSettings {}
impl Fact for Controls {}
impl Fact for HomePins {}
impl Fact for TimelineSettings {}
impl Fact for AttachmentSettings {}

impl Store {
    pub async fn settings<T: Record<Id = ()> + Default>(&self) -> Result<T> {
        Ok(self.get(&(), Read::Strong).await?.unwrap_or_default())
    }
}
