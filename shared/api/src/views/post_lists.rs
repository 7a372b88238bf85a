//! Lists of posts, and whether their threads may be read.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::Timestamp;
use teahouse_domain::{PostId, Target, people::ListKind, posts::Post};
use teahouse_store::Slice;

use super::{Extent, Lists, LoadedPost, PostContext, PostView, Ties};
use crate::Result;

type Posts = HashMap<PostId, Arc<LoadedPost>>;

/// A post that a list names, with the time at which it was written if the list knows that.
pub type PostEntry = (PostId, Option<Timestamp>);

/// The posts in a slice of a list that is sorted by the time of writing.
pub fn post_entries(slice: &Slice<PostId>) -> Vec<PostEntry> {
    slice.entries.iter().map(|entry| (entry.value, entry.position.time())).collect()
}

impl Lists {
    /// Views of the posts that belong in this kind of list, and for which `fits` holds.
    pub async fn posts(
        &self,
        entries: &[PostEntry],
        kind: ListKind,
        extent: Extent,
        fits: impl Fn(&Post) -> bool,
    ) -> Result<HashMap<PostId, PostView>> {
        if entries.is_empty() {
            return Ok(HashMap::new());
        }
        let ids = Vec::from_iter(entries.iter().map(|(id, _)| *id));
        let likeable = entries.iter().map(|(id, time)| (Target::Post(*id), *time)).collect();
        let (mut posts, liked, ()) =
            tokio::try_join!(self.load_posts(&ids, extent), self.liked(likeable), self.prepare())?;
        posts.retain(|_, it| it.post.content.is_published() && fits(&it.post));
        let context = self.post_context(&posts, liked, kind, extent).await?;
        Ok(context.list(&Vec::from_iter(posts.values().map(|it| &it.post)), kind))
    }

    /// The view of the post above a thread. The caller has checked that the viewer may read it.
    pub async fn thread_post(&self, post: Arc<LoadedPost>) -> Result<Option<PostView>> {
        let id = post.post.head.id;
        let mut posts = Posts::from([(id, post)]);
        let ((), liked) = tokio::try_join!(
            self.complete(&mut posts),
            self.liked(vec![(Target::Post(id), None)])
        )?;
        let context = self.post_context(&posts, liked, ListKind::Link, Extent::Whole).await?;
        let post = posts.values().find(|it| !it.post.keeps_thread);
        post.map(|it| context.linked(&it.post)).transpose()
    }

    async fn post_context(
        &self,
        posts: &Posts,
        mut liked: HashSet<Target>,
        kind: ListKind,
        extent: Extent,
    ) -> Result<PostContext<'_>> {
        let shared =
            Vec::from_iter(posts.values().filter_map(|it| Some(it.post.head.shares.as_ref()?.id)));
        let likeable = shared.iter().map(|id| (Target::Post(*id), None)).collect();
        let (mut originals, liked_originals) =
            tokio::try_join!(self.load_posts(&shared, extent), self.liked(likeable))?;
        originals.retain(|_, it| it.post.content.is_published());
        liked.extend(liked_originals);
        let all = Vec::from_iter(posts.values().chain(originals.values()));
        let authors = Vec::from_iter(all.iter().map(|it| it.post.head.author.clone()));
        let ties = async {
            if kind == ListKind::Link {
                Ok(Ties::none(&self.viewer))
            } else {
                self.ties(&authors).await
            }
        };
        let bylines = all.iter().map(|it| (&it.post.head.author, it.byline.as_ref())).collect();
        let (profiles, ties) = tokio::try_join!(self.profiles(bylines), ties)?;
        Ok(PostContext {
            views: self.views(),
            counts: all.iter().map(|it| (it.post.head.id, it.counts)).collect(),
            truncated: all
                .iter()
                .filter(|it| it.text_truncated)
                .map(|it| it.post.head.id)
                .collect(),
            originals: originals.iter().map(|(id, it)| (*id, it.post.clone())).collect(),
            liked,
            profiles,
            ties,
        })
    }

    /// The posts that a ban or an erasure of their author hides from the viewer.
    pub async fn hidden_posts(&self, posts: &[&LoadedPost]) -> Result<HashSet<PostId>> {
        let members = Vec::from_iter(posts.iter().filter(|it| !it.post.is_article()));
        let authors = members.iter().map(|it| (&it.post.head.author, it.byline.as_ref())).collect();
        let profiles = self.profiles(authors).await?;
        Ok(members
            .iter()
            .filter(|it| profiles.hide_post(&it.post))
            .map(|it| it.post.head.id)
            .collect())
    }

    /// The posts among `ids` whose comments the viewer may read. A thread is hidden with its post.
    pub async fn readable_threads(&self, ids: &[PostId]) -> Result<Posts> {
        let (mut posts, _) = tokio::try_join!(self.load_posts(ids, Extent::Excerpt), self.site())?;
        posts.retain(|_, it| it.post.has_thread());
        let hidden = self.hidden_posts(&Vec::from_iter(posts.values().map(Arc::as_ref))).await?;
        posts.retain(|id, _| !hidden.contains(id));
        Ok(posts)
    }
}
