//! Keeps each sectioned post's card in step with the post.

use teahouse_domain::{card::Card, ids::PostId, post::Post};

use crate::{Record, Result, Store, facts::record, item, keys};

record!(Card, "card", |id: PostId| keys::card(*id));

impl Store {
    /// Copies the post as it now is. A slower copy of an older version changes nothing.
    pub async fn refresh_card(&self, id: PostId) -> Result<()> {
        let slot = self.load::<Post>(&id).await?;
        let Some(post) = slot.fact() else { return Ok(()) };
        let key = Card::key(&id);
        let card = item::encode(&key, Card::TYPE, &Card::of(post))?;
        self.put_if_newer(&key, slot.version(), card).await
    }
}
