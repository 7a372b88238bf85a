//! Word lists, and applying one to recent content.

use axum::{Json, http::StatusCode};
use serde::{Deserialize, Serialize};
use teahouse_api::{
    Problem, Result,
    extract::{Body, Id},
};
use teahouse_domain::{
    Category, Day, ItemId, ListName, TraceId, UserId, check_range, ensure_field,
    moderation::{AuditAction, ListAction, Rescan, WordList},
};
use teahouse_moderation::tidy_words;
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{Read, Slot};
use utoipa::ToSchema;

use crate::context::{ModeratorContext, as_json};

const MAX_RESCAN_DAYS: i64 = 30;

#[derive(Serialize, ToSchema)]
#[schema(as = WordList)]
pub struct ListView {
    name: ListName,
    action: ListAction,
    #[schema(required)]
    category: Option<Category>,
    homophones: bool,
    count: usize,
    /// Only when one list is read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    words: Option<Vec<String>>,
}

fn view(
    (name, WordList { action, category, homophones, count, .. }): (ListName, WordList),
) -> ListView {
    ListView { name, action, category, homophones, count, words: None }
}

async fn existing(context: &ModeratorContext, name: &ListName) -> Result<WordList> {
    let list = context.settings().await?.lists.remove(name);
    list.ok_or_else(|| Problem::not_found("word_list_not_found", "name: no such word list"))
}

#[derive(Serialize, ToSchema)]
pub struct WordLists {
    items: Vec<ListView>,
    /// Always null.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// List the word lists, without their words. Needs `moderator`.
#[utoipa::path(get, path = "/v1/admin/wordlists", tag = "moderation", security(("token" = [])),
    responses((status = 200, description = "Every list", body = WordLists)))]
pub async fn list_word_lists(context: ModeratorContext) -> Result<Json<WordLists>> {
    Ok(Json(WordLists {
        items: context.settings().await?.lists.into_iter().map(view).collect(),
        next_cursor: None,
    }))
}

/// Get a word list. Needs `moderator`.
#[utoipa::path(get, path = "/v1/admin/wordlists/{name}", tag = "moderation", security(("token" = [])),
    params(("name" = String, Path)), responses((status = 200, description = "The list", body = ListView)))]
pub async fn get_word_list(
    context: ModeratorContext,
    Id(name): Id<ListName>,
) -> Result<Json<ListView>> {
    let list = existing(&context, &name).await?;
    let words = Some(context.model_store().await?.words(&list).await?);
    Ok(Json(ListView { words, ..view((name, list)) }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewWordList {
    action: ListAction,
    /// Up to 50,000, of up to 100 characters each.
    words: Vec<String>,
    /// What authors are told that they wrote.
    category: Option<Category>,
    /// Whether Chinese entries also hold their homophones and pinyin. True if left out.
    homophones: Option<bool>,
}

/// Create or replace a word list. It holds for whatever is screened next. Needs `moderator`.
#[utoipa::path(put, path = "/v1/admin/wordlists/{name}", tag = "moderation", security(("token" = [])),
    params(("name" = String, Path)), request_body = NewWordList,
    responses((status = 200, description = "The list", body = ListView)))]
pub async fn put_word_list(
    context: ModeratorContext,
    Id(name): Id<ListName>,
    Body(new): Body<NewWordList>,
) -> Result<Json<ListView>> {
    let words = tidy_words(&new.words)?;
    let content = context.model_store().await?.store_words(&words).await?;
    let list = WordList {
        action: new.action,
        category: new.category,
        homophones: new.homophones.unwrap_or(true),
        count: words.len(),
        content,
    };
    let audit = (AuditAction::PutWordList, name.as_str(), as_json(&list));
    context.change_settings(audit, |settings| Ok(settings.put_list(&name, list.clone())?)).await?;
    Ok(Json(view((name, list))))
}

/// Delete a word list. Needs `moderator`.
#[utoipa::path(delete, path = "/v1/admin/wordlists/{name}", tag = "moderation", security(("token" = [])),
    params(("name" = String, Path)), responses((status = 204, description = "Deleted, now or before")))]
pub async fn delete_word_list(
    context: ModeratorContext,
    Id(name): Id<ListName>,
) -> Result<StatusCode> {
    let deleting =
        context.change_settings((AuditAction::DeleteWordList, name.as_str(), None), |settings| {
            settings.lists.remove(&name);
            Ok(())
        });
    deleting.await.map(|_| StatusCode::NO_CONTENT)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewRescan {
    /// Today and the days before it.
    #[schema(minimum = 1, maximum = 30)]
    days: i64,
    /// True only finds the matches. It has no default, so that nothing is hidden by omission.
    dry_run: bool,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Rescan)]
pub struct RescanView {
    id: TraceId,
    list: ListName,
    first_day: Day,
    last_day: Day,
    dry_run: bool,
    started_by: UserId,
    done: bool,
    checked: usize,
    matched: usize,
    /// The first 100 that matched.
    items: Vec<ItemId>,
}

impl From<Rescan> for RescanView {
    fn from(job: Rescan) -> Self {
        Self {
            id: job.id,
            list: job.list,
            first_day: job.first_day,
            last_day: job.last_day,
            dry_run: job.dry_run,
            started_by: job.started_by,
            done: job.done,
            checked: job.checked,
            matched: job.matched,
            items: job.items,
        }
    }
}

/// Apply a list to what was published in the last days, or see what it would match. Needs `moderator`.
#[utoipa::path(post, path = "/v1/admin/wordlists/{name}/rescans", tag = "moderation", security(("token" = [])),
    params(("name" = String, Path)), request_body = NewRescan,
    responses((status = 202, description = "The job", body = RescanView)))]
pub async fn start_rescan(
    context: ModeratorContext,
    Id(list): Id<ListName>,
    Body(NewRescan { days, dry_run }): Body<NewRescan>,
) -> Result<(StatusCode, Json<RescanView>)> {
    check_range("days", days, 1..=MAX_RESCAN_DAYS)?;
    let action = existing(&context, &list).await?.action;
    ensure_field!(action != ListAction::Allow, "name: an `allow` list finds nothing");
    let last_day = context.api.today();
    let job = Rescan {
        id: new_trace_id(),
        list,
        first_day: last_day.plus(1 - days),
        last_day,
        dry_run,
        started_by: context.caller.user.clone(),
        after: None,
        done: false,
        checked: 0,
        matched: 0,
        items: Vec::new(),
    };
    let audit = context.caller.audited(
        AuditAction::Rescan,
        &job.list,
        as_json(&RescanView::from(job.clone())),
    );
    let keep_first = |stored: Option<Rescan>| Ok::<_, Problem>(stored.or(Some(job.clone())));
    context
        .api
        .store
        .revise_and_write(Slot::vacant(&job.id), &context.caller.stamp, audit, keep_first)
        .await?;
    Ok((StatusCode::ACCEPTED, Json(job.into())))
}

/// Get how far a rescan has come, and what it has found. Needs `moderator`.
#[utoipa::path(get, path = "/v1/admin/moderation/rescans/{id}", tag = "moderation", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 200, description = "The job", body = RescanView)))]
pub async fn get_rescan(
    context: ModeratorContext,
    Id(id): Id<TraceId>,
) -> Result<Json<RescanView>> {
    let job = context.api.store.get::<Rescan>(&id, Read::Strong).await?;
    Ok(Json(
        job.ok_or_else(|| Problem::not_found("rescan_not_found", "id: no such rescan"))?.into(),
    ))
}
