//! The vectors of a list's hottest comments, copied into one row when the list is ranked.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use teahouse_domain::{
    CommentId, PostId,
    comments::{CommentList, RankedComments},
    semantics::EncoderSettings,
};

use super::{CommentVector, VectorId};
use crate::{
    Read, Record, Result, Store, encode,
    keys::{self, Table},
    record,
};

/// How many of a list's hottest comments `for_you` chooses from.
pub const HOT_CANDIDATES: usize = 50;

#[derive(Default, Serialize, Deserialize)]
struct HotVectors {
    vectors: Vec<CommentVector>,
}

record!(HotVectors, "hot_vectors", |list: CommentList| keys::hot_vectors(list));

impl Store {
    /// The vectors that were copied for a list. A comment that is missing here may still have one.
    pub async fn hot_vectors(&self, list: &CommentList) -> Result<Vec<CommentVector>> {
        Ok(self.get::<HotVectors>(list, Read::Eventual).await?.unwrap_or_default().vectors)
    }

    /// Reads the vectors of a ranking's candidates one by one, except for those that are `known`.
    pub async fn candidate_vectors(
        &self,
        post: PostId,
        ranked: &RankedComments,
        known: &HashMap<CommentId, CommentVector>,
    ) -> Result<Vec<CommentVector>> {
        let wanted =
            ranked.scored_with_times().take(HOT_CANDIDATES).filter(|it| !known.contains_key(&it.0));
        let ids = Vec::from_iter(wanted.map(|(comment, created_at)| VectorId {
            list: CommentList::Thread(post),
            created_at,
            comment,
        }));
        Ok(self.get_many(&ids, Read::Eventual).await?.into_values().collect())
    }

    pub async fn copy_hot_vectors(
        &self,
        post: PostId,
        list: &CommentList,
        ranked: &RankedComments,
    ) -> Result<()> {
        let settings = self.get::<EncoderSettings>(&(), Read::Eventual).await?;
        if settings.and_then(|it| it.id()).is_none() {
            return Ok(());
        }
        let vectors = self.candidate_vectors(post, ranked, &HashMap::new()).await?;
        let row = encode(&HotVectors::key(list), HotVectors::TYPE, &HotVectors { vectors })?;
        self.write_items(Table::ReactionViews, vec![row], Vec::new()).await
    }
}
