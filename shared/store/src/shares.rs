//! Keeps each user to one bare share of a post.

use teahouse_domain::{
    ids::{PostId, SectionId},
    post::Post,
    share::{BareShare, BareShareId},
};

use crate::{Fact, Read, Result, Slot, Stamp, Store, StoreError, error::Pace, facts::record, keys};

record!(BareShare, "bare_share", |id: BareShareId| keys::shares(&id.user).key(format_args!(
    "bare#{}#{}",
    id.original,
    id.section.as_ref().map_or("", SectionId::as_str)
)));

impl Fact for BareShare {}

impl Store {
    /// Returns the ID that the share is to have: `request`, unless the user has such a share already.
    ///
    /// The post may not exist yet. Simultaneous requests then all create that one post.
    pub async fn reserve_bare_share(
        &self,
        id: &BareShareId,
        request: PostId,
        stamp: &Stamp,
    ) -> Result<PostId> {
        let mut seen = self.create(Slot::vacant(id), stamp, BareShare::new(request)).await?;
        let mut pace = Pace::new();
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
            pace.wait("a share kept changing").await?;
        }
        Ok(request)
    }
}
