//! The sketches of texts that readers have liked or read. Each has one row, so that removing a text
//! takes it out of everybody's interests at once.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ModelId, Target, UserId,
    comments::Comment,
    posts::Post,
    semantics::{Interests, Sketch},
};

use crate::{
    Read, Record, Result, Stamp, Store, item,
    keys::{self, Table},
    record,
};

#[derive(Serialize, Deserialize)]
struct StoredSketch {
    encoder: ModelId,
    #[serde(with = "teahouse_domain::packed")]
    sketch: Sketch,
}

record!(StoredSketch, "sketch", |target: Target| keys::sketch(*target));

impl Store {
    /// Reads the sketches that `encoder` made of these texts.
    pub async fn sketches(
        &self,
        targets: &[Target],
        encoder: &ModelId,
    ) -> Result<HashMap<Target, Sketch>> {
        let rows = self.get_many::<StoredSketch>(targets, Read::Eventual).await?.into_iter();
        Ok(rows
            .filter(|(_, row)| row.encoder == *encoder)
            .map(|(id, row)| (id, row.sketch))
            .collect())
    }

    pub async fn keep_sketch(
        &self,
        target: Target,
        encoder: &ModelId,
        sketch: Sketch,
    ) -> Result<()> {
        let row = StoredSketch { encoder: encoder.clone(), sketch };
        let row = item::encode(&StoredSketch::key(&target), StoredSketch::TYPE, &row)?;
        self.write_items(Table::ReactionViews, vec![row], Vec::new()).await?;
        // The text's removal may have been handled while its sketch was being made.
        self.remove_sketch_unless_published(target).await
    }

    pub async fn remove_sketch_unless_published(&self, target: Target) -> Result<()> {
        let post_is_published = |post: Post| post.content.is_published();
        let comment_is_published = |comment: Comment| comment.content.is_published();
        let is_published = match target {
            Target::Post(id) => self.get(&id, Read::Strong).await?.is_some_and(post_is_published),
            Target::Comment(id) => {
                self.get(&id, Read::Strong).await?.is_some_and(comment_is_published)
            }
        };
        if is_published { Ok(()) } else { self.remove_sketch(target).await }
    }

    pub async fn remove_sketch(&self, target: Target) -> Result<()> {
        self.delete_key(StoredSketch::key(&target)).await
    }

    /// Migrates a reader's row that holds sketches itself, as those of version 0.1.0 do.
    pub(crate) async fn move_sketches_out(&self, user: &UserId, stamp: &Stamp) -> Result<()> {
        let Some(mut interests) = self.get::<Interests>(user, Read::Strong).await? else {
            return Ok(());
        };
        let Some(encoder) = interests.encoder().cloned() else { return Ok(()) };
        for (target, sketch) in interests.take_sketches() {
            if self.get::<StoredSketch>(&target, Read::Strong).await?.is_none() {
                self.keep_sketch(target, &encoder, sketch).await?;
            }
        }
        self.amend(user, stamp, |it: &mut Interests| drop(it.take_sketches())).await.map(drop)
    }
}
