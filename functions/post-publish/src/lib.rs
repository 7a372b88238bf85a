//! Accepts, edits and deletes posts. Each request is one conditional write; workers do the rest.

use axum::{Json, extract::State, http::StatusCode};
use serde::Deserialize;
use serde_json::{Map, Value};
use teahouse_api::{
    Api, Caller, Problem, Result, Routes,
    creation::{Creation, IdempotencyKey},
    extract::{Body, Id, present},
    views::{PostView, not_the_author, post_not_found, section_not_found},
};
use teahouse_domain::{
    content::{Content, Origin, Status},
    ids::{PostId, SectionId},
    post::{Attachment, Custom, Post, PostBody, PostHead},
    roles::Role,
    section::Section,
};
use teahouse_store::Read;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(create_post)).routes(routes!(edit_post, delete_post))
}

/// Needs text or an attachment.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewPost {
    /// Markdown.
    text: Option<String>,
    /// Without one, the post goes to timelines only.
    section: Option<SectionId>,
    title: Option<String>,
    attachments: Option<Vec<Attachment>>,
    /// The host app's own fields.
    #[schema(value_type = Option<HashMap<String, Value>>)]
    custom: Option<Map<String, Value>>,
}

/// Submit a post.
#[utoipa::path(post, path = "/v1/posts", tag = "posts", security(("token" = [])),
    params(IdempotencyKey), request_body = NewPost,
    responses((status = 202, description = "Accepted for screening", body = PostView)))]
async fn create_post(
    State(api): State<Api>,
    caller: Caller,
    Creation { body: new, attempt }: Creation<NewPost>,
) -> Result<(StatusCode, Json<PostView>)> {
    let body = PostBody {
        title: new.title,
        text: new.text,
        attachments: new.attachments.unwrap_or_default(),
        custom: new.custom.map(Custom::new).transpose()?,
    };
    body.check()?;
    let id = PostId::for_request(&caller.user, &attempt.key);
    let (viewer, ids, authors) = (caller.as_viewer(), [id], [caller.user.clone()]);
    let (slot, admitted, context) = tokio::join!(
        attempt.slot::<Post>(&api.store, &id),
        check_may_post(&api, &caller, new.section.as_ref()),
        api.views(&viewer).post_context(&ids, &authors),
    );
    let (slot, context) = (slot?, context?);
    // A repeat gets its answer even if the section has closed since.
    if slot.fact().is_none() {
        admitted?;
    }
    let head = PostHead {
        id,
        author: caller.user,
        section: new.section,
        created_at: caller.stamp.changed_at,
        origin: Origin::Live,
    };
    let content = Content::new(Status::Pending, body);
    let post =
        Post { head, content, request: attempt.fingerprint.clone(), external_id: None, url: None };
    let post = api.store.create(slot, &caller.stamp, post).await?;
    attempt.check_same_as(&post.request)?;
    Ok((StatusCode::ACCEPTED, Json(context.view(&post))))
}

async fn check_may_post(api: &Api, caller: &Caller, section: Option<&SectionId>) -> Result<()> {
    let Some(id) = section else { return Ok(()) };
    let section =
        api.store.get::<Section>(id, Read::Strong).await?.ok_or_else(|| section_not_found(id))?;
    if section.accepts_posts_from(&caller.user, &caller.roles) {
        return Ok(());
    }
    Err(Problem::forbidden("section_restricted", format!("section: you may not post in `{id}`")))
}

/// A field that is left out keeps its value; null clears it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct PostEdit {
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    text: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<String>)]
    title: Option<Option<String>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<Vec<Attachment>>)]
    attachments: Option<Option<Vec<Attachment>>>,
    #[serde(default, deserialize_with = "present")]
    #[schema(value_type = Option<HashMap<String, Value>>)]
    custom: Option<Option<Map<String, Value>>>,
}

impl PostEdit {
    fn applied_to(&self, body: PostBody) -> Result<PostBody> {
        let custom = self.custom.clone().map(|fields| fields.map(Custom::new).transpose());
        let body = PostBody {
            text: self.text.clone().unwrap_or(body.text),
            title: self.title.clone().unwrap_or(body.title),
            attachments: self
                .attachments
                .clone()
                .map_or(body.attachments, Option::unwrap_or_default),
            custom: custom.transpose()?.unwrap_or(body.custom),
        };
        body.check()?;
        Ok(body)
    }
}

/// Edit your post. Others read the last approved revision until this one is screened.
#[utoipa::path(patch, path = "/v1/posts/{id}", tag = "posts", security(("token" = [])),
    params(("id" = String, Path)), request_body = PostEdit,
    responses((status = 200, description = "The post with your edit", body = PostView)))]
async fn edit_post(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<PostId>,
    Body(edit): Body<PostEdit>,
) -> Result<Json<PostView>> {
    let (viewer, ids, authors) = (caller.as_viewer(), [id], [caller.user.clone()]);
    let (slot, context) =
        tokio::join!(api.store.load::<Post>(&id), api.views(&viewer).post_context(&ids, &authors));
    let context = context?;
    let edited = api.store.revise(slot?, &caller.stamp, |post| {
        let mut post = post.ok_or_else(post_not_found)?;
        if post.head.author != caller.user {
            return Err(not_the_author(post.content.status(), post_not_found));
        }
        let body = post.content.latest_body().cloned().ok_or_else(post_not_found)?;
        post.content.edit(edit.applied_to(body)?);
        Ok(Some(post))
    });
    Ok(Json(context.view(&edited.await?.ok_or_else(post_not_found)?)))
}

/// Delete your post or, as a moderator, anyone's.
#[utoipa::path(delete, path = "/v1/posts/{id}", tag = "posts", security(("token" = [])),
    params(("id" = String, Path)), responses((status = 204, description = "Deleted, now or before")))]
async fn delete_post(
    State(api): State<Api>,
    caller: Caller,
    Id(id): Id<PostId>,
) -> Result<StatusCode> {
    let slot = api.store.load::<Post>(&id).await?;
    let deleted = api.store.revise(slot, &caller.stamp, |post| {
        let mut post = post.ok_or_else(post_not_found)?;
        if post.head.author != caller.user && !caller.roles.include(Role::Moderator) {
            return Err(not_the_author(post.content.status(), post_not_found));
        }
        post.content.delete();
        Ok(Some(post))
    });
    deleted.await.map(|_| StatusCode::NO_CONTENT)
}
