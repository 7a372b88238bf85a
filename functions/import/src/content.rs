//! Imported posts, comments and likes.

use jiff::Timestamp;
use teahouse_api::{Problem, Result, views::existing_section};
use teahouse_domain::{
    article::{self, ArticleName},
    comment::{Authorship, Comment, CommentBody, CommentHead},
    content::{Content, Status},
    ids::{CommentId, ExternalId, Fingerprint, PostId, Target},
    import::{
        EXTERNAL_ID_TAKEN, ExternalTarget, ImportOutcome, ImportedComment, ImportedLike,
        ImportedPost,
    },
    like::{Like, LikeHead},
    notification::check_mentions,
    post::{Original, Post, PostHead},
};
use teahouse_store::Read;

use crate::importer::Importer;

fn missing(field: &str, kind: &str, name: &ExternalId) -> Problem {
    Problem::not_found("target_not_found", format!("{field}: no {kind} `{name}` was imported"))
}

/// By time alone, so that a later export still matches after an edit or a change of name.
fn check_same_item(name: &ExternalId, wanted: Timestamp, stored: Timestamp) -> Result<()> {
    if wanted == stored {
        return Ok(());
    }
    Err(Problem::conflict(
        EXTERNAL_ID_TAKEN,
        format!("external_id: `{name}` already names an item of another time"),
    ))
}

impl Importer<'_> {
    pub async fn post(&self, record: &ImportedPost, is_erased: bool) -> Result<ImportOutcome> {
        let ImportedPost { external_id, author, section, url, status, created_at, .. } =
            record.clone();
        if let Some(id) = &section {
            existing_section(self.store, id).await?;
        }
        let (id, mentions) = (record.post_id()?, check_mentions(Some(record.mentions.clone()))?);
        let shares = match &record.share_of {
            Some(name) => Some(self.find_post("share_of", name).await?),
            None => None,
        };
        let shares = shares.map(|it| Original { id: it.id, author: it.author });
        let head = PostHead {
            shares,
            mentions,
            ..PostHead::new(id, author, section, created_at, self.origin)
        };
        let post = Post::new(
            head,
            Content::new(self.status(status), record.body()?).with_staff_author(record.by_staff),
            if record.article { article::request() } else { Fingerprint::of(&[]) },
        );
        let keeps_thread = record.keeps_thread && status == Some(Status::Deleted);
        let mut post = Post {
            external_id: external_id.clone(),
            url: url.clone(),
            thread: record.thread(),
            keeps_thread,
            ..post
        };
        if is_erased {
            post.erase();
        }

        let (outcome, stored) = self.create(&id, created_at, post).await?;
        // The host may have made the article's thread before its history was brought in.
        if stored.request != article::request() {
            check_same_item(
                &external_id.clone().unwrap_or(Target::Post(id).into()),
                created_at,
                stored.head.created_at,
            )?;
        }
        // A name that another thread has stays with that one.
        let external = external_id
            .filter(|name| PostId::for_external(name) != id)
            .map(|it| ArticleName::external(&it));
        for name in url.as_deref().map(ArticleName::url).transpose()?.into_iter().chain(external) {
            self.store.bind(&name, id, &self.stamp(created_at)).await?;
        }
        Ok(outcome)
    }

    pub async fn comment(
        &self,
        record: &ImportedComment,
        is_erased: bool,
    ) -> Result<ImportOutcome> {
        let ImportedComment {
            external_id,
            on,
            post,
            author,
            text,
            circle,
            by_staff,
            mentions,
            status,
            created_at,
        } = record.clone();
        let (id, mentions) =
            (CommentId::imported_as(&external_id), check_mentions(Some(mentions))?);
        let new = Authorship { id, author, mentions, created_at, origin: self.origin };
        let head = match &on {
            ExternalTarget::Post(name) => {
                CommentHead::on_post(&self.find_post("on", name).await?, circle, new)
            }
            ExternalTarget::Comment(name) => match (self.find_comment(name).await?, post) {
                (Some(parent), _) => parent.reply(new),
                (None, Some(post)) => {
                    CommentHead::on_post(&self.find_post("post", &post).await?, circle, new)
                }
                (None, None) => return Err(missing("on", "comment", name)),
            },
        };
        let status = if is_erased { Status::Deleted } else { self.status(status) };
        let comment = Comment {
            head,
            content: Content::new(status, CommentBody { text }).with_staff_author(by_staff),
            request: Fingerprint::of(&[]),
        };
        let (outcome, stored) = self.create(&id, created_at, comment).await?;
        check_same_item(&external_id, created_at, stored.head.created_at).map(|()| outcome)
    }

    pub async fn like(&self, record: &ImportedLike) -> Result<ImportOutcome> {
        let ImportedLike { user, on, created_at } = record.clone();
        let (top_comment, recipient) = match &on {
            ExternalTarget::Post(name) => (None, self.find_post("on", name).await?.author),
            ExternalTarget::Comment(name) => {
                let comment =
                    self.find_comment(name).await?.ok_or_else(|| missing("on", "comment", name))?;
                (comment.as_top(), comment.author)
            }
        };
        let id = (user.clone(), on.id());
        let head = LikeHead {
            user,
            target: on.id(),
            recipient,
            top_comment,
            created_at,
            origin: self.origin,
        };
        Ok(self.create(&id, created_at, Like::switched_on(None, head, created_at)).await?.0)
    }

    /// In any status.
    async fn find_post(&self, field: &str, name: &ExternalId) -> Result<PostHead> {
        let post = self.store.get::<Post>(&PostId::imported_as(name), Read::Strong).await?;
        post.map(|post| post.head).ok_or_else(|| missing(field, "post", name))
    }

    async fn find_comment(&self, name: &ExternalId) -> Result<Option<CommentHead>> {
        Ok(self
            .store
            .get::<Comment>(&CommentId::imported_as(name), Read::Strong)
            .await?
            .map(|it| it.head))
    }
}
