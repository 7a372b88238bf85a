//! The names of imported articles. A page has one thread, whichever source or host made it first.

use teahouse_api::Result;
use teahouse_domain::{
    Origin, PostId, Status, Target,
    operations::{Alteration, ImportOutcome, ImportedPost},
    posts::{ArticleName, Binding, PageUrl, Post, PostBody},
};
use teahouse_store::{PostCounts, Read};

use crate::importer::Importer;

/// The name that points from a merged post to the post that took its comments.
fn name_of_merged(id: PostId) -> ArticleName {
    ArticleName::external(&Target::Post(id).into())
}

impl Importer<'_> {
    pub async fn merged_into(&self, id: PostId) -> Result<Option<PostId>> {
        let binding = self.store.get::<Binding>(&name_of_merged(id), Read::Strong).await?;
        Ok(binding.map(|binding| binding.post_id))
    }

    /// Merges a new post into its page's thread. Returns `None` if it should have its own.
    pub async fn merge_into_thread_of_page(
        &self,
        record: &ImportedPost,
    ) -> Result<Option<ImportOutcome>> {
        let Some(url) = record.url.as_deref().map(PageUrl::parse).transpose()? else {
            return Ok(None);
        };
        let id = record.post_id()?;
        let (thread, outcome) = match self.merged_into(id).await? {
            Some(thread) => (thread, ImportOutcome::Unchanged),
            None => {
                // An export's posts keep their IDs, and a hidden post's comments stay hidden.
                let is_published = record.status.is_none_or(|status| status == Status::Published);
                if record.id.is_some() || !is_published || url.is_routed_by_fragment() {
                    return Ok(None);
                }
                let thread = self.store.bind_url(&url, id, &self.caller.stamp).await?;
                if thread == id || !self.can_take_over(thread, record).await? {
                    return Ok(None);
                }
                let thread =
                    self.store.bind(&name_of_merged(id), thread, &self.caller.stamp).await?;
                (thread, ImportOutcome::Merged)
            }
        };
        self.bind_names(record, thread).await?;
        Ok(Some(outcome))
    }

    /// Two posts that both have text are not merged, so that neither text is lost. The thread may
    /// not exist yet, if another batch is about to store it.
    async fn can_take_over(&self, thread: PostId, record: &ImportedPost) -> Result<bool> {
        let has_no_text = record.body()?.is_empty();
        let Some(post) = self.store.get::<Post>(&thread, Read::Strong).await? else {
            return Ok(has_no_text);
        };
        let is_open = matches!(post.content.status(), Status::Published | Status::Pending);
        Ok(is_open && (has_no_text || post.content.latest_body().is_some_and(PostBody::is_empty)))
    }

    /// Binds the record's IDs and URLs to `thread`. A name that is already bound stays as it is.
    pub async fn bind_names(
        &self,
        record: &ImportedPost,
        thread: PostId,
    ) -> Result<Vec<Alteration>> {
        let stamp = &self.caller.stamp;
        let ids = record.external_id.iter().chain(&record.other_ids);
        for id in ids.filter(|id| PostId::for_external(id) != thread) {
            self.store.bind(&ArticleName::external(id), thread, stamp).await?;
        }
        let mut altered = Vec::new();
        for text in record.url.iter().chain(&record.other_urls) {
            let url = PageUrl::parse(text)?;
            let bound = self.store.bind_url(&url, thread, stamp).await?;
            if bound == thread {
                continue;
            }
            if self.is_empty_duplicate(bound, thread).await? {
                self.store.rebind_url(&url, bound, thread, stamp).await?;
            } else if record.url.as_ref() == Some(text) {
                altered.push(Alteration::UrlTaken);
            }
        }
        Ok(altered)
    }

    /// Whether an earlier import bound the page to an empty thread, while `thread` has comments.
    async fn is_empty_duplicate(&self, bound: PostId, thread: PostId) -> Result<bool> {
        let post = self.store.get::<Post>(&bound, Read::Strong).await?;
        let counts = self.store.get_many::<PostCounts>(&[bound, thread], Read::Strong).await?;
        let has_comments = |id| counts.get(&id).is_some_and(|counts| counts.comments > 0);
        let is_imported =
            post.is_some_and(|it| it.head.origin != Origin::Live && it.awaits_hosts_id());
        Ok(is_imported && !has_comments(bound) && has_comments(thread))
    }
}
