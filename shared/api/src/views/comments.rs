//! Comments as a viewer sees them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;
use teahouse_domain::{
    comment::{Comment, CommentBody},
    content::Status,
    ids::{CircleId, CommentId, PostId, Target, UserId},
    tie::Venue,
};
use teahouse_store::{CommentCounts, Read};
use utoipa::ToSchema;

use super::{AuthorView, Html, Ties, Views, users::Profiles};
use crate::{Problem, Result};

/// A removed comment that leads to replies stays as a tombstone: `status` is `deleted`, and
/// `author`, `text` and `html` are null. So does one whose author the viewer mutes or blocks.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Comment)]
pub struct CommentView {
    id: CommentId,
    post_id: PostId,
    #[schema(required)]
    parent_id: Option<CommentId>,
    #[schema(required)]
    author: Option<AuthorView>,
    /// Exactly as it was sent.
    #[schema(required)]
    text: Option<String>,
    /// `text` as sanitised Markdown.
    #[schema(required, value_type = Option<String>)]
    html: Option<Html>,
    #[schema(required)]
    circle: Option<CircleId>,
    pub status: Status,
    /// True for the author while others still read the revision before this one.
    edit_pending: bool,
    #[schema(value_type = String, format = DateTime)]
    created_at: Timestamp,
    like_count: i64,
    /// Published direct replies.
    reply_count: i64,
    liked: bool,
}

pub fn comment_not_found() -> Problem {
    Problem::not_found("comment_not_found", "id: no such comment")
}

/// What a view needs besides the comments themselves.
pub struct CommentContext<'a> {
    views: Views<'a>,
    counts: HashMap<CommentId, CommentCounts>,
    liked: HashSet<Target>,
    profiles: Profiles,
    ties: Ties<'a>,
    venue: Venue,
}

impl CommentContext<'_> {
    fn body_of<'c>(&self, comment: &'c Comment) -> Option<&'c CommentBody> {
        let author = &comment.head.author;
        self.views.body_of(author, &comment.content).filter(|_| self.ties.show(author, self.venue))
    }

    fn counts(&self, comment: &Comment) -> CommentCounts {
        self.counts.get(&comment.head.id).copied().unwrap_or_default()
    }

    /// Whether the viewer may read the comment, or else needs its tombstone to reach replies.
    pub fn shows(&self, comment: &Comment) -> bool {
        self.body_of(comment).is_some() || self.counts(comment).leads_to_replies()
    }

    pub fn view(&self, comment: &Comment) -> CommentView {
        let Comment { head, content, .. } = comment;
        let body = self.body_of(comment);
        let counts = self.counts(comment);
        CommentView {
            id: head.id,
            post_id: head.post_id,
            parent_id: head.parent_id,
            author: body.map(|_| self.profiles.author(&head.author)),
            text: body.map(|body| body.text.clone()),
            html: body.map(|body| Html(body.text.clone())),
            circle: head.circle.clone(),
            status: body.map_or(Status::Deleted, |_| content.status()),
            edit_pending: content.has_pending_edit() && self.views.viewer.is(&head.author),
            created_at: head.created_at,
            like_count: counts.likes,
            reply_count: counts.replies,
            liked: self.liked.contains(&Target::Comment(head.id)),
        }
    }
}

impl<'a> Views<'a> {
    /// One round trip that needs only IDs, so a write can run it beside its own reads.
    pub async fn comment_context(
        self,
        ids: &[CommentId],
        authors: &[UserId],
        venue: Venue,
    ) -> Result<CommentContext<'a>> {
        let (counts, liked, profiles, ties) = tokio::try_join!(
            async { Ok(self.store.get_many(ids, Read::Eventual).await?) },
            self.liked(ids.iter().copied().map(Target::Comment).collect()),
            self.profiles(authors, Read::Eventual),
            self.ties(authors),
        )?;
        Ok(CommentContext { views: self, counts, liked, profiles, ties, venue })
    }

    async fn present_comments(
        self,
        comments: Vec<Comment>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        let (ids, authors): (Vec<_>, Vec<_>) =
            comments.iter().map(|comment| (comment.head.id, comment.head.author.clone())).unzip();
        let context = self.comment_context(&ids, &authors, Venue::Commons).await?;
        let shown = comments.iter().filter(|comment| context.shows(comment));
        Ok(shown.map(|comment| (comment.head.id, context.view(comment))).collect())
    }

    /// Views of comments on one post that the viewer is known to see, tombstones included.
    pub async fn thread_comments(
        self,
        ids: Vec<CommentId>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        let comments = self.store.get_many::<Comment>(&ids, Read::Eventual).await?;
        self.present_comments(comments.into_values().collect()).await
    }

    /// Views of comments from anywhere, without tombstones and without those whose post is gone.
    pub async fn scattered_comments(
        self,
        ids: Vec<CommentId>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        let comments = self.store.get_many::<Comment>(&ids, Read::Eventual).await?;
        let post_ids: Vec<_> = comments.values().map(|comment| comment.head.post_id).collect();
        let (posts, mut views) = tokio::try_join!(
            self.published_posts(&post_ids),
            self.present_comments(comments.into_values().collect()),
        )?;
        let published: HashSet<_> = posts.iter().map(|post| post.head.id).collect();
        views.retain(|_, view| view.status != Status::Deleted && published.contains(&view.post_id));
        Ok(views)
    }

    /// One comment: published, a tombstone, or the viewer's own.
    pub async fn comment(self, id: CommentId) -> Result<CommentView> {
        let comment =
            self.store.get::<Comment>(&id, Read::Strong).await?.ok_or_else(comment_not_found)?;
        let (ids, authors) = ([id], [comment.head.author.clone()]);
        let post_ids = [comment.head.post_id];
        let (posts, context) = tokio::try_join!(
            self.published_posts(&post_ids),
            self.comment_context(&ids, &authors, Venue::Link)
        )?;
        let visible = context.shows(&comment) || self.viewer.is(&comment.head.author);
        (visible && !posts.is_empty()).then(|| context.view(&comment)).ok_or_else(comment_not_found)
    }
}
