//! Approving and rejecting, one item or many.

use axum::Json;
use futures::{StreamExt, TryStreamExt, stream};
use serde::{Deserialize, Serialize};
use teahouse_api::{Result, extract::Body};
use teahouse_domain::{
    Act, ActOutcome, Category, Decision, ItemId, ensure_field, moderation::AuditAction, text,
};
use utoipa::ToSchema;

use crate::context::ModeratorContext;

const MAX_ITEMS: usize = 100;
const AT_ONCE: usize = 10;

#[derive(Clone, Copy, PartialEq, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Ruling {
    Approve,
    Reject,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ItemRevision {
    id: ItemId,
    /// The one that you read.
    revision: u32,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Decisions {
    action: Ruling,
    /// Up to 100.
    items: Vec<ItemRevision>,
    /// Required to reject. The author is told it, and it labels the training example.
    category: Option<Category>,
    /// For the author.
    note: Option<String>,
    /// Replaces another moderator's decision.
    overrule: Option<bool>,
}

#[derive(Serialize, ToSchema)]
pub struct Decided {
    /// In the order of the request.
    results: Vec<ItemResult>,
}

#[derive(Serialize, ToSchema)]
struct ItemResult {
    id: ItemId,
    result: ActOutcome,
}

/// Approve or reject items. Each is decided by itself, and a repeat changes nothing. Needs `moderator`.
#[utoipa::path(post, path = "/v1/admin/moderation/decisions", tag = "moderation", security(("token" = [])),
    request_body = Decisions, responses((status = 200, description = "What became of each", body = Decided)))]
pub async fn decide(
    context: ModeratorContext,
    Body(new): Body<Decisions>,
) -> Result<Json<Decided>> {
    let approve = new.action == Ruling::Approve;
    let count = new.items.len();
    ensure_field!((1..=MAX_ITEMS).contains(&count), "items: must have 1 to {MAX_ITEMS} entries");
    ensure_field!(
        approve == new.category.is_none(),
        "category: a rejection needs one, and an approval takes none"
    );
    new.note.iter().try_for_each(|note| text::NOTE.check("note", note))?;
    let decision = Decision {
        approve,
        by: context.caller.user.clone(),
        category: new.category,
        note: new.note,
    };
    let mut deciding = Vec::new();
    for item in new.items {
        deciding.push(decide_one(&context, item, decision.clone(), new.overrule.unwrap_or(false)));
    }
    Ok(Json(Decided { results: stream::iter(deciding).buffered(AT_ONCE).try_collect().await? }))
}

async fn decide_one(
    ModeratorContext { api, caller, .. }: &ModeratorContext,
    ItemRevision { id, revision }: ItemRevision,
    decision: Decision,
    overrule: bool,
) -> Result<ItemResult> {
    let action = if decision.approve { AuditAction::Approve } else { AuditAction::Reject };
    let audit = caller.audit_entry(action, &id, decision.note.clone());
    let slot = api.store.load_item(&id).await?;
    let act = Act::Decide { revision, decision, overrule };
    Ok(ItemResult { id, result: api.store.moderate(slot, &act, Some(audit), &caller.stamp).await? })
}
