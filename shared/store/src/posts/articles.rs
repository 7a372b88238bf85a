//! Binds articles' names to posts.

use teahouse_domain::{
    ExternalId, PostId,
    posts::{ArticleName, Binding, PageUrl, Post},
};

use crate::{BatchRequest, Fact, Read, Record, Result, Stamp, Store, keys, record};

impl Store {
    /// Finds a post by external ID, in one call. An imported post has no binding, as its ID is
    /// derived.
    pub async fn post_known_as(&self, id: &ExternalId, read: Read) -> Result<Option<PostId>> {
        let name = ArticleName::external(id);
        let derived = PostId::for_external(id);
        let mut found = self
            .fetch(BatchRequest::default().and::<Binding>(&name).and::<Post>(&derived), read)
            .await?;
        let bound = found.take::<Binding>(&name)?.map(|binding| binding.post_id);
        Ok(bound.or(found.0.contains_key(&Post::key(&derived)).then_some(derived)))
    }

    /// Finds a page's thread. It takes a second call if nothing is bound under the page's own
    /// names.
    pub async fn post_at(&self, url: &PageUrl, read: Read) -> Result<Option<PostId>> {
        for names in [vec![url.literal_name(), url.name()], url.other_literal_names()] {
            let bindings = self.get_many::<Binding>(&names, read).await?;
            if let Some(binding) = names.iter().find_map(|name| bindings.get(name)) {
                return Ok(Some(binding.post_id));
            }
        }
        Ok(None)
    }

    /// Binds a page to `post_id` unless it already has a thread, and returns the thread's post.
    pub async fn bind_url(&self, url: &PageUrl, post_id: PostId, stamp: &Stamp) -> Result<PostId> {
        let known = self.post_at(url, Read::Strong).await?;
        let bound = self.bind(&url.name(), known.unwrap_or(post_id), stamp).await?;
        Ok(known.unwrap_or(bound))
    }

    /// Moves a page to the post `to`, under each of its names that is bound to `from`.
    pub async fn rebind_url(
        &self,
        url: &PageUrl,
        from: PostId,
        to: PostId,
        stamp: &Stamp,
    ) -> Result<()> {
        for name in [url.literal_name(), url.name()] {
            let rebind = |binding: &mut Binding| {
                if binding.post_id == from {
                    binding.post_id = to;
                }
            };
            self.amend(&name, stamp, rebind).await?;
        }
        Ok(())
    }

    /// Binds `name` to `post_id` unless it is already bound, and returns the bound post.
    pub async fn bind(&self, name: &ArticleName, post_id: PostId, stamp: &Stamp) -> Result<PostId> {
        Ok(self.create(self.load(name).await?, stamp, Binding { post_id }).await?.post_id)
    }
}

record!(Binding, "binding", |name: ArticleName| keys::binding(name));

impl Fact for Binding {}
