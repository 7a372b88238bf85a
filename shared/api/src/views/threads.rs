//! Decides whose comments may be read. A thread is hidden whenever its post is.

use std::collections::HashSet;

use teahouse_domain::{PostId, people::Account, posts::Post};
use teahouse_store::Read;

use super::{CacheAccess, Views, sources::records};
use crate::Result;

impl Views<'_> {
    /// This takes two round trips.
    pub async fn may_read_thread(self, id: PostId) -> Result<bool> {
        let Some(post) = self.posts_with_threads(&[id]).await?.pop() else { return Ok(false) };
        Ok(self.hidden_posts(&[&post], None).await?.is_empty())
    }

    /// The posts among `ids` that have a thread, before their authors are checked.
    pub(super) async fn posts_with_threads(self, ids: &[PostId]) -> Result<Vec<Post>> {
        let posts = self.store.get_many::<Post>(ids, Read::Eventual).await?;
        Ok(posts.into_values().filter(Post::has_thread).collect())
    }

    /// The posts that a ban or an erasure of their author hides from the viewer.
    pub async fn hidden_posts(
        self,
        posts: &[&Post],
        cached: Option<CacheAccess<'_>>,
    ) -> Result<HashSet<PostId>> {
        let members = posts.iter().filter(|post| !post.is_article());
        let authors = Vec::from_iter(members.clone().map(|post| post.head.author.clone()));
        let cache = cached.map(|it| (&it.cache.accounts, it.text));
        let accounts = records::<Account>(self.store, cache, &authors).await?;
        let is_hidden = |account: &Account| account.is_hidden_from(self.viewer.user(), self.now);
        let hidden = members.filter(|post| accounts.get(&post.head.author).is_some_and(is_hidden));
        Ok(hidden.map(|post| post.head.id).collect())
    }
}
