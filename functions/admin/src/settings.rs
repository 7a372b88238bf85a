//! Settings for timelines and attachments.

use axum::Json;
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, Result, extract::Body};
use teahouse_domain::{AttachmentSettings, Invalid, Role, timelines::TimelineSettings};
use teahouse_store::Fact;
use utoipa::ToSchema;

/// Lets an operator read one record of settings.
pub async fn current<T: Fact<Id = ()> + Default>(api: &Api, caller: &Caller) -> Result<T> {
    caller.require(Role::Operator)?;
    Ok(api.store.settings().await?)
}

/// Lets an operator change one record of settings, which starts from its defaults.
pub async fn adjust<T: Fact<Id = ()> + Default>(
    api: &Api,
    caller: &Caller,
    change: impl Fn(&mut T) -> Result<(), Invalid>,
) -> Result<T> {
    caller.require(Role::Operator)?;
    api.change_settings(caller, Vec::new(), |settings| Ok(change(settings)?)).await
}

#[derive(Serialize, ToSchema)]
#[schema(as = TimelineSettings)]
pub struct TimelineView {
    push_max_followers: u64,
    inactive_days: u32,
}

impl From<TimelineSettings> for TimelineView {
    fn from(settings: TimelineSettings) -> Self {
        let inactive_days = settings.inactive_days();
        Self { push_max_followers: settings.push_max_followers, inactive_days }
    }
}

/// A field that is left out keeps its value.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct TimelineEdit {
    /// Authors with more followers are pulled; 0 pulls everyone. 500 at first.
    push_max_followers: Option<u64>,
    /// Readers who stay away this long get no deliveries. 30 at first.
    #[schema(minimum = 1, maximum = 3650)]
    inactive_days: Option<u32>,
}

/// Get the timeline settings. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/timeline", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The settings", body = TimelineView)))]
pub async fn get_timeline_settings(api: Api, caller: Caller) -> Result<Json<TimelineView>> {
    Ok(Json(current::<TimelineSettings>(&api, &caller).await?.into()))
}

/// Change the timeline settings. They decide what timelines cost, never what they hold. Needs
/// `operator`.
#[utoipa::path(put, path = "/v1/admin/timeline", tag = "admin", security(("token" = [])),
    request_body = TimelineEdit, responses((status = 200, description = "The settings", body = TimelineView)))]
pub async fn put_timeline_settings(
    api: Api,
    caller: Caller,
    Body(edit): Body<TimelineEdit>,
) -> Result<Json<TimelineView>> {
    let set = |settings: &mut TimelineSettings| {
        settings.push_max_followers =
            edit.push_max_followers.unwrap_or(settings.push_max_followers);
        if let Some(days) = edit.inactive_days {
            settings.set_inactive_days(days, caller.stamp.changed_at)?;
        }
        Ok(())
    };
    Ok(Json(adjust(&api, &caller, set).await?.into()))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AttachmentEdit {
    /// Up to 100 hosts, such as `cdn.example.com` or `*.example.com`. With null, an attachment may
    /// be on any host, and no image in a text and no avatar is shown.
    // Without this, serde would take a missing field for null, and lift the restriction.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required)]
    allowed_hosts: Option<Vec<String>>,
}

/// Get the hosts that pictures and attachments may be on. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/attachments", tag = "admin", security(("token" = [])),
    responses((status = 200, description = "The settings", body = AttachmentSettings)))]
pub async fn get_attachment_settings(api: Api, caller: Caller) -> Result<Json<AttachmentSettings>> {
    current(&api, &caller).await.map(Json)
}

/// Allow hosts for images in text and avatars, and restrict new attachments to them. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/attachments", tag = "admin", security(("token" = [])),
    request_body = AttachmentEdit, responses((status = 200, description = "The settings", body = AttachmentSettings)))]
pub async fn put_attachment_settings(
    api: Api,
    caller: Caller,
    Body(edit): Body<AttachmentEdit>,
) -> Result<Json<AttachmentSettings>> {
    let set = |settings: &mut _| {
        AttachmentSettings::new(edit.allowed_hosts.clone()).map(|new| *settings = new)
    };
    let settings = adjust(&api, &caller, set).await?;
    api.store.note_image_hosts_changed().await?;
    Ok(Json(settings))
}
