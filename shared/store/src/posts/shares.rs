//! Keeps each user to one bare share of a post.

use teahouse_domain::{
    PostId, SectionId,
    posts::{BareShare, BareShareId, Post},
};

use crate::{Backoff, Fact, Read, Result, Slot, Stamp, Store, StoreError, keys, record};

record!(BareShare, "bare_share", |id: BareShareId| keys::shares(&id.user).key(format_args!(
    "bare#{}#{}",
    id.original,
    id.section.as_ref().map_or("", SectionId::as_str)
)));

impl Fact for BareShare {}

impl Store {
    /// Returns the ID that the share should have: `request`, unless the user already has such a
    /// share.
    ///
    /// That post may not exist yet. Simultaneous requests then all create the same one.
    pub async fn reserve_bare_share(
        &self,
        id: &BareShareId,
        request: PostId,
        stamp: &Stamp,
    ) -> Result<PostId> {
        let mut seen = self.create(Slot::vacant(id), stamp, BareShare::new(request)).await?;
        let mut backoff = Backoff::new();
        while seen.post != request {
            let post = self.get::<Post>(&seen.post, Read::Strong).await?;
            let mut answered = seen.clone();
            let answer = answered.answer(request, post.is_none_or(|post| id.describes(&post)));
            let saving = self.revise(self.load(id).await?, stamp, |stored| {
                Ok::<_, StoreError>(stored.filter(|it| *it != seen).or(Some(answered.clone())))
            });
            match saving.await? {
                Some(stored) if stored != answered => seen = stored,
                _ => return Ok(answer),
            }
            backoff.wait("a share kept changing").await?;
        }
        Ok(request)
    }
}
