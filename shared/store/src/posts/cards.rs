//! Keeps the card of each post in a section up to date.

use teahouse_domain::{
    PostId,
    posts::{Card, Post},
};

use crate::{Record, Result, Store, item, keys, record};

record!(Card, "card", |id: PostId| keys::card(*id));

impl Store {
    /// Copies the current post to its card. A slower copy of an older version changes nothing.
    pub async fn refresh_card(&self, id: PostId) -> Result<()> {
        let slot = self.load::<Post>(&id).await?;
        let Some(post) = slot.fact() else { return Ok(()) };
        let key = Card::key(&id);
        let card = item::encode(&key, Card::TYPE, &Card::of(post))?;
        self.put_if_newer(&key, slot.version(), card).await
    }
}
