//! Supplying a sentence encoder, and running it over comments that came before it.

use axum::{Json, body::Bytes, extract::rejection::BytesRejection, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{Api, Caller, MAX_UPLOAD_BYTES, Problem, Result, extract::Body};
use teahouse_domain::{
    CommentId, Invalid, ModelId, Role, ensure_field,
    moderation::{AuditAction, ModerationSettings},
    semantics::{
        ENCODER_MAGIC, EmbedJob, EmbedTask, EncoderParts, EncoderSettings, MAX_ENCODER_PARTS,
    },
};
use teahouse_moderation::ModelStore;
use teahouse_runtime::JobQueue;
use utoipa::ToSchema;

use crate::save;

const RECEIPTS: &str = "encoder parts";
const MAX_REFRESHED: usize = 100;

fn embed_queue(api: &Api, caller: &Caller) -> Result<JobQueue> {
    caller.require(Role::Operator)?;
    api.host.optional_queue("EMBED_QUEUE_URL").ok_or_else(|| {
        let detail = "the stack has no `embed` function: deploy it with Embeddings=true, or run \
                      `teahouse local --embeddings`";
        Problem::conflict("embeddings_not_deployed", detail)
    })
}

fn models(api: &Api) -> Result<ModelStore> {
    ModelStore::new(&api.host).map_err(Problem::internal)
}

fn check_size(field: &str, size: usize, most: usize) -> Result<()> {
    ensure_field!((1..=most).contains(&size), "{field}: must have 1 to {most}");
    Ok(())
}

#[derive(Serialize, ToSchema)]
#[schema(as = Encoder)]
pub struct EncoderView {
    /// Null while none is in use.
    #[schema(required)]
    id: Option<ModelId>,
    /// Whether the live model can give a second score from this encoder's vectors.
    screens: bool,
}

async fn view(api: &Api, settings: &EncoderSettings) -> Result<Json<EncoderView>> {
    let id = settings.id();
    let live = api.store.settings::<ModerationSettings>().await?.model;
    let model = models(api)?.model(&live.id).await?;
    Ok(Json(EncoderView {
        screens: live.enabled && id.is_some() && model.encoder() == id.as_ref(),
        id,
    }))
}

async fn switch(
    api: &Api,
    caller: &Caller,
    settings: EncoderSettings,
) -> Result<Json<EncoderView>> {
    let subject = settings.id().map_or("none".to_owned(), |id| id.to_string());
    save(api, caller, caller.audited(AuditAction::SetEncoder, subject, None), &settings).await?;
    view(api, &settings).await
}

/// Get the encoder in use. Needs `operator`.
#[utoipa::path(get, path = "/v1/admin/encoder", tag = "encoder", security(("token" = [])),
    responses((status = 200, description = "The encoder", body = EncoderView)))]
pub async fn get_encoder(api: Api, caller: Caller) -> Result<Json<EncoderView>> {
    caller.require(Role::Operator)?;
    view(&api, &api.store.settings().await?).await
}

#[derive(Serialize, ToSchema)]
pub struct EncoderPart {
    receipt: String,
}

/// Upload the next 4,000,000 bytes of a file from `teahouse model fetch`. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/encoder/parts", tag = "encoder", security(("token" = [])),
    request_body(content_type = "application/octet-stream", description = "The part"),
    responses((status = 201, description = "Stored", body = EncoderPart)))]
pub async fn upload_encoder_part(
    api: Api,
    caller: Caller,
    part: Result<Bytes, BytesRejection>,
) -> Result<(StatusCode, Json<EncoderPart>)> {
    embed_queue(&api, &caller)?;
    let part = part.map_err(|_| Problem::too_large(MAX_UPLOAD_BYTES))?;
    let id = models(&api)?.store_encoder_part(&part).await?;
    let receipt = api.cursors.seal(RECEIPTS, &(id, part.starts_with(ENCODER_MAGIC)))?;
    Ok((StatusCode::CREATED, Json(EncoderPart { receipt })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewEncoder {
    /// The receipts of the file's parts, in order.
    #[schema(min_items = 1, max_items = 100)]
    parts: Vec<String>,
}

/// Switch to an encoder whose parts have been uploaded. Needs `operator`.
#[utoipa::path(put, path = "/v1/admin/encoder", tag = "encoder", security(("token" = [])),
    request_body = NewEncoder, responses((status = 200, description = "The encoder", body = EncoderView)))]
pub async fn put_encoder(
    api: Api,
    caller: Caller,
    Body(new): Body<NewEncoder>,
) -> Result<Json<EncoderView>> {
    embed_queue(&api, &caller)?;
    check_size("parts", new.parts.len(), MAX_ENCODER_PARTS)?;
    let open =
        |receipt: &String| api.cursors.open::<(ModelId, bool)>("parts", RECEIPTS, receipt).ok();
    let invalid = |cause| Invalid::new("invalid_model", format!("parts: {cause}"));
    let opened: Option<(Vec<ModelId>, Vec<bool>)> = new.parts.iter().map(open).collect();
    let (parts, begin_a_file) =
        opened.ok_or_else(|| invalid("one is not the receipt of an upload"))?;
    if begin_a_file.first() != Some(&true) {
        return Err(invalid("the first does not begin a file from `teahouse model fetch`").into());
    }
    switch(&api, &caller, EncoderSettings { parts: Some(EncoderParts(parts)) }).await
}

/// Stop using an encoder. Needs `operator`.
#[utoipa::path(delete, path = "/v1/admin/encoder", tag = "encoder", security(("token" = [])),
    responses((status = 200, description = "No encoder", body = EncoderView)))]
pub async fn delete_encoder(api: Api, caller: Caller) -> Result<Json<EncoderView>> {
    caller.require(Role::Operator)?;
    switch(&api, &caller, EncoderSettings::default()).await
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Backfill {
    #[schema(min_items = 1, max_items = 100)]
    comments: Vec<CommentId>,
}

/// Give comments their vectors and topics anew. Needs `operator`.
#[utoipa::path(post, path = "/v1/admin/encoder/backfill", tag = "encoder", security(("token" = [])),
    request_body = Backfill, responses((status = 204, description = "Queued")))]
pub async fn backfill(
    api: Api,
    caller: Caller,
    Body(Backfill { comments }): Body<Backfill>,
) -> Result<StatusCode> {
    let queue = embed_queue(&api, &caller)?;
    check_size("comments", comments.len(), MAX_REFRESHED)?;
    let job =
        |id| EmbedJob { trace_id: caller.stamp.trace_id.clone(), task: EmbedTask::Refresh(id) };
    let jobs = Vec::from_iter(comments.into_iter().map(job));
    // A separate tenant keeps new comments from waiting behind all the old ones.
    queue.send_fairly(&jobs, |_| Some("backfill")).await?;
    Ok(StatusCode::NO_CONTENT)
}
