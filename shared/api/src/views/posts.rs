//! Posts as a viewer sees them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};
use teahouse_domain::{
    content::Status,
    ids::{ExternalId, PostId, SectionId, Target, UserId},
    post::{Attachment, Custom, Post},
};
use teahouse_store::{PostCounts, Read};
use utoipa::ToSchema;

use super::{AuthorView, Html, Views, users::Profiles};
use crate::{Problem, Result};

#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Post)]
pub struct PostView {
    id: PostId,
    pub author: AuthorView,
    #[schema(required)]
    section: Option<SectionId>,
    #[schema(required)]
    title: Option<String>,
    /// Exactly as it was sent.
    #[schema(required)]
    text: Option<String>,
    /// `text` as sanitised Markdown.
    #[schema(required, value_type = Option<String>)]
    html: Option<Html>,
    attachments: Vec<Attachment>,
    #[schema(required, value_type = Option<HashMap<String, Value>>)]
    custom: Option<Map<String, Value>>,
    #[schema(required)]
    external_id: Option<ExternalId>,
    #[schema(required)]
    url: Option<String>,
    status: Status,
    /// True for the author while others still read the revision before this one.
    edit_pending: bool,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    like_count: i64,
    /// Published comments at any depth.
    comment_count: i64,
    liked: bool,
    /// Only in a hot list.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub score: Option<f64>,
}

pub fn post_not_found() -> Problem {
    Problem::not_found("post_not_found", "id: no such post")
}

/// What a view needs besides the posts themselves.
pub struct PostContext<'a> {
    views: Views<'a>,
    counts: HashMap<PostId, PostCounts>,
    liked: HashSet<Target>,
    profiles: Profiles,
}

impl PostContext<'_> {
    pub fn view(&self, post: &Post) -> PostView {
        let Post { head, content, .. } = post;
        let body = self.views.body_of(&head.author, content).cloned().unwrap_or_default();
        let counts = self.counts.get(&head.id).copied().unwrap_or_default();
        PostView {
            id: head.id,
            author: self.profiles.author(&head.author),
            section: head.section.clone(),
            title: body.title,
            html: body.text.clone().map(Html),
            text: body.text,
            attachments: body.attachments,
            custom: body.custom.as_ref().map(Custom::fields),
            external_id: post.external_id.clone(),
            url: post.url.clone(),
            status: content.status(),
            edit_pending: content.has_pending_edit() && self.views.viewer.is(&head.author),
            created_at: head.created_at,
            like_count: counts.likes,
            comment_count: counts.comments,
            liked: self.liked.contains(&Target::Post(head.id)),
            score: None,
        }
    }
}

impl<'a> Views<'a> {
    /// One round trip that needs only IDs, so a write can run it beside its own reads.
    pub async fn post_context(self, ids: &[PostId], authors: &[UserId]) -> Result<PostContext<'a>> {
        let (counts, liked, profiles) = tokio::try_join!(
            async { Ok(self.store.get_many(ids, Read::Eventual).await?) },
            self.liked(ids.iter().copied().map(Target::Post).collect()),
            self.profiles(authors, Read::Eventual),
        )?;
        Ok(PostContext { views: self, counts, liked, profiles })
    }

    /// Those of `ids` that are published.
    pub async fn published_posts(self, ids: &[PostId]) -> Result<Vec<Post>> {
        let posts = self.store.get_many::<Post>(ids, Read::Eventual).await?;
        Ok(posts.into_values().filter(|post| post.content.is_published()).collect())
    }

    pub async fn present_posts(self, posts: &[Post]) -> Result<HashMap<PostId, PostView>> {
        let (ids, authors): (Vec<_>, Vec<_>) =
            posts.iter().map(|post| (post.head.id, post.head.author.clone())).unzip();
        let context = self.post_context(&ids, &authors).await?;
        Ok(posts.iter().map(|post| (post.head.id, context.view(post))).collect())
    }

    /// Views of those of `ids` that are published.
    pub async fn posts(self, ids: Vec<PostId>) -> Result<HashMap<PostId, PostView>> {
        self.present_posts(&self.published_posts(&ids).await?).await
    }

    /// The post, if it is published or the viewer's own.
    pub async fn visible_post(self, id: PostId) -> Result<Post> {
        let post = self.store.get::<Post>(&id, Read::Strong).await?;
        post.filter(|post| post.content.is_published() || self.viewer.is(&post.head.author))
            .ok_or_else(post_not_found)
    }
}
