//! Accepts, edits and deletes posts. Each request is one conditional write; workers do the rest.

use axum::{Json, http::StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value};
use serde_with::rust::double_option;
use teahouse_api::{
    Api, Caller, Problem, Result,
    creation::{Creation, IdempotencyKey},
    extract::{Body, Id},
    views::{PostView, check_open, existing_section, not_the_author, post_not_found},
};
use teahouse_domain::{
    Attachment, AttachmentSettings, Content, ItemId, LimitedAction, Origin, PostId, SectionId,
    Status, UserId,
    notifications::check_mentions,
    people::ListKind,
    posts::{BareShareId, Custom, Original, Post, PostBody, PostHead},
};
use teahouse_store::{Read, Slot};
use utoipa::ToSchema;

/// Needs text, an attachment or a post to share.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewPost {
    /// Markdown.
    text: Option<String>,
    /// Without one, the post goes to timelines only.
    section: Option<SectionId>,
    title: Option<String>,
    attachments: Option<Vec<Attachment>>,
    /// The host app's own fields.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    custom: Option<Map<String, Value>>,
    /// The post to pass on, with or without words of your own.
    share_of: Option<PostId>,
    /// Up to 10 users to notify. They cannot be changed later.
    #[schema(max_items = 10)]
    mentions: Option<Vec<UserId>>,
}

/// Submit a post.
///
/// A share that adds nothing is made once: while it stands, sharing again answers with it.
#[utoipa::path(post, path = "/v1/posts", tag = "posts", security(("token" = [])),
    params(IdempotencyKey), request_body = NewPost,
    responses((status = 202, description = "Accepted for screening", body = PostView)))]
pub async fn create_post(
    api: Api,
    caller: Caller,
    Creation { body: new, attempt }: Creation<NewPost>,
) -> Result<(StatusCode, Json<PostView>)> {
    let body = PostBody {
        title: new.title,
        text: new.text,
        attachments: new.attachments.unwrap_or_default(),
        custom: new.custom.map(Custom::new).transpose()?,
    };
    body.check(new.share_of.is_some())?;
    let mentions = check_mentions(new.mentions)?;
    let id = PostId::for_request(&caller.user, &attempt.key);
    let admission = async {
        tokio::try_join!(
            check_may_post(&api, &caller, new.section.as_ref()),
            attachment_settings(&api, !body.attachments.is_empty()),
            original(&api, &caller, new.share_of),
            api.permit(LimitedAction::Post, &caller),
        )
    };
    let (slot, admission) = tokio::join!(attempt.slot::<Post>(&api.store, &id), admission);
    let slot = slot?;
    let viewer = caller.as_viewer();
    // A retry gets the first answer, even if the rules have changed since.
    if let Some(first) = slot.fact() {
        attempt.check_same_as(&first.request)?;
        let context = api.views(&viewer).post_context(&[&first.head]).await?;
        return Ok((StatusCode::ACCEPTED, Json(context.view(first, ListKind::Link))));
    }
    let ((), settings, shares, permit) = admission?;
    permit.privileges.check_post(&body, None)?;
    settings.check(&body.attachments, &[])?;
    let head = PostHead {
        id,
        author: caller.user.clone(),
        section: new.section,
        created_at: caller.stamp.changed_at,
        origin: Origin::Live,
        shares,
        mentions,
    };
    let heads = [&head];
    let reserving = async {
        let Some(share) = BareShareId::of(&head, &body) else { return Ok(id) };
        Ok(api.store.reserve_bare_share(&share, id, &caller.stamp).await?)
    };
    let (context, (), reserved) = tokio::try_join!(
        api.views(&viewer).post_context(&heads),
        permit.pay(&api, Some(id.to_string())),
        reserving,
    )?;
    context.ties.check_unblocked()?;
    if head.shares.is_some() && context.original_of(&head, ListKind::Link).is_none() {
        return Err(original_not_found());
    }

    let content = Content::new(Status::Pending, body).with_staff_author(caller.roles.is_staff());
    let post = Post::new(PostHead { id: reserved, ..head }, content, attempt.fingerprint.clone());
    if reserved != id {
        let first = api.store.create(Slot::vacant(&reserved), &caller.stamp, post).await?;
        let context = api.views(&viewer).post_context(&[&first.head]).await?;
        return Ok((StatusCode::ACCEPTED, Json(context.view(&first, ListKind::Link))));
    }
    let post = api.store.create(slot, &caller.stamp, post).await?;
    attempt.check_same_as(&post.request)?;
    Ok((StatusCode::ACCEPTED, Json(context.view(&post, ListKind::Link))))
}

async fn attachment_settings(api: &Api, needed: bool) -> Result<AttachmentSettings> {
    Ok(if needed { api.store.settings().await? } else { AttachmentSettings::default() })
}

fn original_not_found() -> Problem {
    Problem::not_found("original_not_found", "share_of: no such post")
}

async fn original(api: &Api, caller: &Caller, id: Option<PostId>) -> Result<Option<Original>> {
    let Some(id) = id else { return Ok(None) };
    let post = api.store.get::<Post>(&id, Read::Strong).await?.ok_or_else(original_not_found)?;
    check_open(post.content.status(), &post.head.author, &caller.user, original_not_found)?;
    Ok(Some(post.as_original()))
}

async fn check_may_post(api: &Api, caller: &Caller, section: Option<&SectionId>) -> Result<()> {
    let Some(id) = section else { return Ok(()) };
    let section = existing_section(&api.store, id).await?;
    if section.accepts_posts_from(&caller.user, &caller.roles) {
        return Ok(());
    }
    Err(Problem::forbidden("section_restricted", format!("section: you may not post in `{id}`")))
}

/// A field that is left out keeps its value; null clears it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PostEdit {
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<String>)]
    text: Option<Option<String>>,
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<String>)]
    title: Option<Option<String>>,
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<Vec<Attachment>>)]
    attachments: Option<Option<Vec<Attachment>>>,
    #[serde(default, with = "double_option")]
    #[schema(value_type = Option<HashMap<String, Value>>)]
    custom: Option<Option<Map<String, Value>>>,
}

impl PostEdit {
    fn applied_to(&self, body: PostBody) -> Result<PostBody> {
        let custom = self.custom.clone().map(|fields| fields.map(Custom::new).transpose());
        Ok(PostBody {
            text: self.text.clone().unwrap_or(body.text),
            title: self.title.clone().unwrap_or(body.title),
            attachments: self
                .attachments
                .clone()
                .map_or(body.attachments, Option::unwrap_or_default),
            custom: custom.transpose()?.unwrap_or(body.custom),
        })
    }
}

/// Removing the text of a share must not leave the user with two bare shares.
async fn check_shared_once(api: &Api, caller: &Caller, post: &Post, edit: &PostEdit) -> Result<()> {
    let Some(before) = post.content.latest_body() else { return Ok(()) };
    let share = BareShareId::of(&post.head, &edit.applied_to(before.clone())?);
    let Some(share) = share.filter(|share| !share.describes(post)) else { return Ok(()) };
    let first = api.store.reserve_bare_share(&share, post.head.id, &caller.stamp).await?;
    let first = api.store.get::<Post>(&first, Read::Strong).await?;
    if first.is_some_and(|first| share.describes(&first)) {
        let detail = "text: you have a share of this post without text";
        return Err(Problem::conflict("already_shared", detail));
    }
    Ok(())
}

/// Edit your post. Others read the last approved revision until this one is screened.
#[utoipa::path(patch, path = "/v1/posts/{id}", tag = "posts", security(("token" = [])),
    params(("id" = String, Path)), request_body = PostEdit,
    responses((status = 200, description = "The post with your edit", body = PostView)))]
pub async fn edit_post(
    api: Api,
    caller: Caller,
    Id(id): Id<PostId>,
    Body(edit): Body<PostEdit>,
) -> Result<Json<PostView>> {
    let (slot, permit, settings) = tokio::try_join!(
        async { Ok(api.store.load::<Post>(&id).await?) },
        api.permit(LimitedAction::Edit, &caller),
        attachment_settings(&api, edit.attachments.is_some())
    )?;
    let privileges = permit.privileges;
    let viewer = caller.as_viewer();
    let stored = slot.fact().ok_or_else(post_not_found)?;
    let context = api.views(&viewer).post_context(&[&stored.head]).await?;
    if stored.head.author == caller.user {
        // The host binds articles in any section, so it may correct them in any.
        if !(stored.is_article() && caller.roles.is_staff()) {
            check_may_post(&api, &caller, stored.head.section.as_ref()).await?;
        }
        permit.pay(&api, None).await?;
        check_shared_once(&api, &caller, stored, &edit).await?;
    }
    let edited = api.store.revise(slot, &caller.stamp, |post| {
        let mut post = post.ok_or_else(post_not_found)?;
        if post.head.author != caller.user {
            return Err(not_the_author(post.content.status(), post_not_found));
        }
        let before = post.content.latest_body().ok_or_else(post_not_found)?;
        let body = edit.applied_to(before.clone())?;
        body.check(post.head.shares.is_some())?;
        privileges.check_post(&body, Some(before))?;
        settings.check(&body.attachments, &before.attachments)?;
        post.content.edit(body);
        post.content.by_staff = caller.roles.is_staff();
        Ok(Some(post))
    });
    Ok(Json(context.view(&edited.await?.ok_or_else(post_not_found)?, ListKind::Link)))
}

/// Delete your post or, as a moderator, anyone's.
///
/// For 30 days, a moderator can restore an article, or a post that its author did not delete.
#[utoipa::path(delete, path = "/v1/posts/{id}", tag = "posts", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Deleted, now or before")))]
pub async fn delete_post(api: Api, caller: Caller, Id(id): Id<PostId>) -> Result<StatusCode> {
    let slot = api.store.load_item(&ItemId::Post(id)).await?;
    api.delete(&caller, slot, post_not_found).await.map(|()| StatusCode::NO_CONTENT)
}
