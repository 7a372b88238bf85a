//! Binds articles' names to posts.

use teahouse_domain::{
    article::{ArticleName, Binding},
    ids::{ExternalId, PostId},
    post::Post,
};

use crate::{Read, Record, Result, Stamp, Store, Wanted};

impl Store {
    /// In one call. An imported post needs no binding: its ID follows from its external one.
    pub async fn post_known_as(&self, id: &ExternalId, read: Read) -> Result<Option<PostId>> {
        let (name, derived) = (ArticleName::external(id), PostId::for_external(id));
        let mut found =
            self.fetch(Wanted::default().and::<Binding>(&name).and::<Post>(&derived), read).await?;
        let bound = found.take::<Binding>(&name)?.map(|binding| binding.post_id);
        Ok(bound.or(found.0.contains_key(&Post::key(&derived)).then_some(derived)))
    }

    /// Binds `name` to `post_id` unless it is bound already, and returns the post that it names.
    pub async fn bind(&self, name: &ArticleName, post_id: PostId, stamp: &Stamp) -> Result<PostId> {
        Ok(self.create(self.load(name).await?, stamp, Binding { post_id }).await?.post_id)
    }
}
