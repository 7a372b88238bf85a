//! Comments as a viewer sees them.

use std::collections::{HashMap, HashSet};

use jiff::Timestamp;
use serde::Serialize;
use teahouse_domain::{
    CircleId, CommentId, PostId, Status, Target, TopicName, UserId,
    comments::{Comment, CommentBody, CommentHead},
    people::{Account, ListKind},
    posts::Post,
};
use teahouse_store::{CommentCounts, Read, people::MutesAndBlocks};
use utoipa::ToSchema;

use super::{
    AuthorView, CacheAccess, Html, ModerationView, Ties, Views, sources::records, users::Profiles,
};
use crate::{Problem, Result};

/// A removed comment that leads to replies stays as a tombstone: `status` is `deleted`, and
/// `author`, `text` and `html` are null. So does one whose author the viewer mutes or blocks.
#[derive(Debug, Clone, Serialize, ToSchema)]
#[schema(as = Comment)]
pub struct CommentView {
    id: CommentId,
    post_id: PostId,
    #[schema(required)]
    pub parent_id: Option<CommentId>,
    #[schema(required)]
    author: Option<AuthorView>,
    /// Exactly as it was sent.
    #[schema(required)]
    text: Option<String>,
    /// `text` as sanitised Markdown.
    #[schema(required, value_type = Option<String>)]
    html: Option<Html>,
    mentions: Vec<UserId>,
    /// Null on a tombstone, since its author may have made the name up.
    #[schema(required)]
    circle: Option<CircleId>,
    /// At most two, the likest first. Left out if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    topics: Vec<TopicName>,
    pub status: Status,
    /// True for the author while others still read the revision before this one.
    edit_pending: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    moderation: Option<ModerationView>,
    created_at: Timestamp,
    like_count: i64,
    /// Published direct replies.
    reply_count: i64,
    liked: bool,
    #[serde(skip)]
    pub listed_in: Option<CircleId>,
    #[serde(skip)]
    pub counts: CommentCounts,
}

pub fn comment_not_found() -> Problem {
    Problem::not_found("comment_not_found", "id: no such comment")
}

/// What a view needs besides the comments themselves.
pub struct CommentContext<'a> {
    views: Views<'a>,
    counts: HashMap<CommentId, CommentCounts>,
    liked: HashSet<Target>,
    profiles: Profiles<'a>,
    /// Only the ties that can hide something are read.
    ties: Ties<'a>,
}

impl CommentContext<'_> {
    fn body_of<'c>(&self, comment: &'c Comment) -> Option<&'c CommentBody> {
        let author = &comment.head.author;
        self.views
            .body_of(author, &comment.content)
            .filter(|_| self.ties.show(author, ListKind::Mixed) && !self.profiles.hide(author))
    }

    fn counts(&self, comment: &Comment) -> CommentCounts {
        self.counts.get(&comment.head.id).cloned().unwrap_or_default()
    }

    /// Whether the viewer may read the comment, or else needs its tombstone to reach replies.
    fn shows(&self, comment: &Comment) -> bool {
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
            html: body.map(|body| self.profiles.html(&body.text)),
            mentions: body.map(|_| head.mentions.clone()).unwrap_or_default(),
            circle: body.and(head.circle.clone()),
            listed_in: head.circle.clone(),
            topics: body.map(|_| counts.topics.clone()).unwrap_or_default(),
            status: body.map_or(Status::Deleted, |_| content.status()),
            edit_pending: content.has_pending_edit() && self.views.viewer.is(&head.author),
            moderation: self.views.moderation_of(&head.author, content),
            created_at: head.created_at,
            like_count: counts.likes,
            reply_count: counts.replies,
            liked: self.liked.contains(&Target::Comment(head.id)),
            counts,
        }
    }
}

impl<'a> Views<'a> {
    /// The context of comments requested by ID. Mutes and blocks do not apply to those.
    pub async fn comment_context(self, heads: &[&CommentHead]) -> Result<CommentContext<'a>> {
        self.context(heads, &MutesAndBlocks::nobody(), None).await
    }

    /// Reads the context in one round trip, with ties only to the authors in `mutes_and_blocks`.
    async fn context(
        self,
        heads: &[&CommentHead],
        mutes_and_blocks: &MutesAndBlocks,
        cached: Option<CacheAccess<'_>>,
    ) -> Result<CommentContext<'a>> {
        let (ids, authors): (Vec<_>, Vec<_>) =
            heads.iter().map(|head| (head.id, head.author.clone())).unzip();
        let suspects: Vec<_> =
            authors.iter().filter(|it| mutes_and_blocks.cover(it)).cloned().collect();
        let (counts, liked, profiles, ties) = tokio::try_join!(
            records(self.store, cached.map(|it| (&it.cache.counts, it.counts)), &ids),
            self.liked(ids.iter().copied().map(Target::Comment).collect()),
            self.profiles_of(records(
                self.store,
                cached.map(|it| (&it.cache.accounts, it.text)),
                &authors
            )),
            self.ties(&suspects),
        )?;
        Ok(CommentContext { views: self, counts, liked, profiles, ties })
    }

    /// The context of the viewer's new comment, which has no likes or replies yet.
    pub async fn new_comment_context(self, author: Option<Account>) -> Result<CommentContext<'a>> {
        let accounts = author.into_iter().map(|it| (it.id.clone(), it)).collect();
        let profiles = self.profiles_of(async { Ok(accounts) }).await?;
        let ties = Ties { viewer: self.viewer, by_user: HashMap::new() };
        Ok(CommentContext {
            views: self,
            counts: HashMap::new(),
            liked: HashSet::new(),
            profiles,
            ties,
        })
    }

    async fn comments(
        self,
        ids: &[CommentId],
        cached: Option<CacheAccess<'_>>,
    ) -> Result<HashMap<CommentId, Comment>> {
        records(self.store, cached.map(|it| (&it.cache.comments, it.text)), ids).await
    }

    /// Views of comments on a post that the viewer is known to see, tombstones included.
    pub async fn thread_comments(
        self,
        ids: &[CommentId],
        cached: Option<CacheAccess<'_>>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let (comments, mutes_and_blocks) =
            tokio::try_join!(self.comments(ids, cached), self.mutes_and_blocks())?;
        self.present_comments(&comments, &mutes_and_blocks, cached).await
    }

    async fn present_comments(
        self,
        comments: &HashMap<CommentId, Comment>,
        mutes_and_blocks: &MutesAndBlocks,
        cached: Option<CacheAccess<'_>>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        let heads: Vec<_> = comments.values().map(|comment| &comment.head).collect();
        let context = self.context(&heads, mutes_and_blocks, cached).await?;
        let shown = comments.values().filter(|comment| context.shows(comment));
        Ok(shown.map(|comment| (comment.head.id, context.view(comment))).collect())
    }

    /// Views of comments from anywhere, without tombstones and without those whose post is gone.
    pub async fn scattered_comments(
        self,
        ids: Vec<CommentId>,
    ) -> Result<HashMap<CommentId, CommentView>> {
        if ids.is_empty() {
            return Ok(HashMap::new());
        }
        let (comments, mutes_and_blocks) =
            tokio::try_join!(self.comments(&ids, None), self.mutes_and_blocks())?;
        let post_ids: Vec<_> = comments.values().map(|comment| comment.head.post_id).collect();
        let (posts, mut views) = tokio::try_join!(
            self.posts_with_threads(&post_ids),
            self.present_comments(&comments, &mutes_and_blocks, None),
        )?;
        // The viewer can always read their own comments, whoever wrote the post.
        let others = comments.values().filter(|it| !self.viewer.is(&it.head.author));
        let is_under = |post: &&Post| others.clone().any(|it| it.head.post_id == post.head.id);
        let hidden =
            self.hidden_posts(&Vec::from_iter(posts.iter().filter(is_under)), None).await?;
        for comment in others.filter(|it| hidden.contains(&it.head.post_id)) {
            views.remove(&comment.head.id);
        }
        let has_thread = |id: PostId| posts.iter().any(|post| post.head.id == id);
        views.retain(|_, view| view.status != Status::Deleted && has_thread(view.post_id));
        Ok(views)
    }

    /// The comments among `ids` that the viewer's mutes and blocks hide.
    pub async fn hidden_among(self, ids: &[CommentId]) -> Result<Vec<CommentId>> {
        let mutes_and_blocks = self.mutes_and_blocks().await?;
        if mutes_and_blocks == MutesAndBlocks::nobody() {
            return Ok(Vec::new());
        }
        // Unpublished comments are left out, so as not to reveal who wrote them.
        let mut comments = self.comments(ids, None).await?;
        comments.retain(|_, comment| comment.content.is_published());
        let mut authors: Vec<_> = comments.values().map(|it| it.head.author.clone()).collect();
        authors.retain(|author| mutes_and_blocks.cover(author));
        let ties = self.ties(&authors).await?;
        let is_hidden = |comment: &Comment| !ties.show(&comment.head.author, ListKind::Mixed);
        Ok(ids.iter().filter(|id| comments.get(id).is_some_and(is_hidden)).copied().collect())
    }

    /// Whether a comment can be linked to: it is published, a tombstone, or the viewer's own.
    fn reaches(self, comment: &Comment, counts: Option<&CommentCounts>) -> bool {
        comment.content.is_published()
            || self.viewer.is(&comment.head.author)
            || counts.is_some_and(CommentCounts::leads_to_replies)
    }

    /// The post of a comment that can be linked to, and whether its replies are sharded.
    pub async fn parent(self, id: CommentId, cached: CacheAccess<'_>) -> Result<(PostId, bool)> {
        let ids = [id];
        let counts = records(self.store, Some((&cached.cache.counts, cached.counts)), &ids);
        let (comments, counts) = tokio::try_join!(self.comments(&ids, Some(cached)), counts)?;
        let comment = comments.get(&id);
        let counts = counts.get(&id);
        let comment =
            comment.filter(|it| self.reaches(it, counts)).ok_or_else(comment_not_found)?;
        Ok((comment.head.post_id, counts.is_some_and(|counts| counts.spread)))
    }

    /// A comment that can be linked to, then its ancestors: at most `count` in all.
    pub async fn lineage(self, id: CommentId, count: usize) -> Result<Vec<CommentView>> {
        let mut line = Vec::<Comment>::new();
        let mut next = Some(id);
        while let Some(id) = next.filter(|_| line.len() < count) {
            let comment = self.store.get::<Comment>(&id, Read::Strong).await?;
            next = comment.as_ref().and_then(|comment| comment.head.parent_id);
            line.extend(comment);
        }
        let first = line.first().ok_or_else(comment_not_found)?;
        let heads = Vec::from_iter(line.iter().map(|it| &it.head));
        let (is_readable, context) = tokio::try_join!(
            self.may_read_thread(first.head.post_id),
            self.comment_context(&heads)
        )?;
        let is_hidden = context.profiles.hide(&first.head.author) && !context.shows(first);
        if !is_readable || is_hidden || !self.reaches(first, context.counts.get(&id)) {
            return Err(comment_not_found());
        }
        Ok(line.iter().map(|comment| context.view(comment)).collect())
    }
}
