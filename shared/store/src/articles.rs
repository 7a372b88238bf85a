//! Binds articles' names to posts.

use teahouse_domain::{
    article::{ArticleName, Binding},
    ids::PostId,
};

use crate::{Result, Stamp, Store};

impl Store {
    /// Binds `name` to `post_id` unless it is bound already, and returns the post that it names.
    pub async fn bind(&self, name: &ArticleName, post_id: PostId, stamp: &Stamp) -> Result<PostId> {
        Ok(self.create(self.load(name).await?, stamp, Binding { post_id }).await?.post_id)
    }
}
