//! `sort=for_you`: the comments that lead a thread for one reader.

use std::collections::{HashMap, HashSet};

use futures::future::OptionFuture;
use teahouse_api::{Api, Result};
use teahouse_domain::{
    ids::{CommentId, ModelId, PostId, Target, UserId},
    semantic::{
        Direction, EncoderSettings, Interests,
        for_you::{Blend, Contender},
    },
    thread::CommentList,
};
use teahouse_store::{CommentVector, HotPointer, Read, VectorId, Wanted};

use crate::reader::Reader;

/// Each that is not among the newest costs half a read unit.
const HOT_CONTENDERS: usize = 50;

pub struct Taste {
    encoder: ModelId,
    interests: Interests,
}

impl Taste {
    /// `None` without an encoder or a history.
    pub async fn of(api: &Api, user: &UserId) -> Result<Option<Self>> {
        let wanted = Wanted::default().and::<Interests>(user).and::<EncoderSettings>(&());
        // Strongly, so that a reset holds from the next page.
        let mut found = api.store.fetch(wanted, Read::Strong).await?;
        let encoder = found.take::<EncoderSettings>(&())?.and_then(|settings| settings.id());
        let interests =
            found.take::<Interests>(user)?.filter(|it| it.encoder() == encoder.as_ref());
        let interests = interests.filter(|it| !it.all_targets().is_empty());
        Ok(encoder.zip(interests).map(|(encoder, interests)| Self { encoder, interests }))
    }
}

/// A list's hottest and newest comments, in the hot order. It is the same for every reader.
pub struct Pool(Vec<(CommentId, u16, Option<Meaning>)>);

/// With the encoder that gave it.
type Meaning = (ModelId, Direction);

impl Pool {
    pub fn size(&self) -> usize {
        self.0.len() + 1
    }
}

impl Reader {
    pub async fn chosen_for(
        &self,
        Taste { encoder, mut interests }: Taste,
        post: PostId,
        list: &CommentList,
        hot: Option<HotPointer>,
    ) -> Result<Vec<CommentId>> {
        let targets = interests.all_targets();
        let sketches = async { Ok(self.api.store.sketches(&targets, &encoder).await?) };
        let (pool, sketches) =
            tokio::try_join!(self.pool(list, self.gather(post, list, hot)), sketches)?;
        interests.fill(&sketches);
        let Some(direction) = interests.direction(&encoder) else { return Ok(Vec::new()) };
        let contenders = Vec::from_iter(pool.0.iter().map(|(id, place, known)| Contender {
            id: *id,
            place: *place,
            direction: known.as_ref().filter(|it| it.0 == encoder).map(|it| &it.1),
            is_familiar: interests.include(Target::Comment(*id)),
        }));
        Ok(Blend::default().choose(&direction, &contenders))
    }

    async fn gather(
        &self,
        post: PostId,
        list: &CommentList,
        hot: Option<HotPointer>,
    ) -> Result<Pool> {
        let store = &self.api.store;
        let hot = OptionFuture::from(hot.map(|hot| self.hot(list, hot.version)));
        let (hot, latest) = tokio::join!(hot, store.latest_vectors(post));
        let (hot, mut latest) = (hot.transpose()?.flatten(), latest?);
        if let CommentList::Circle(_, circle) = list {
            latest.retain(|it| it.circle.as_ref() == Some(circle));
        }
        let scored = Vec::from_iter(hot.iter().flat_map(|hot| hot.standings.scored_with_times()));
        let scored_ids = HashSet::<_>::from_iter(scored.iter().map(|it| it.0));
        let unscored = latest.iter().map(|it| it.id).filter(|id| !scored_ids.contains(id));
        let in_hot_order = Vec::from_iter(scored.iter().map(|it| it.0).chain(unscored));

        let mut vectors = HashMap::<_, _>::from_iter(latest.into_iter().map(|it| (it.id, it)));
        let older = scored.iter().take(HOT_CONTENDERS).filter(|it| !vectors.contains_key(&it.0));
        let older = Vec::from_iter(older.map(|&(comment, created_at)| VectorId {
            list: CommentList::Thread(post),
            created_at,
            comment,
        }));
        let older = store.get_many::<CommentVector>(&older, Read::Eventual).await?;
        vectors.extend(older.into_values().map(|it| (it.id, it)));

        let members = in_hot_order.into_iter().zip(0..).filter_map(|(id, place)| {
            let known = vectors
                .remove(&id)
                .map(|it| (it.embedding.encoder, it.embedding.vector.direction()));
            (known.is_some() || usize::from(place) < HOT_CONTENDERS).then_some((id, place, known))
        });
        Ok(Pool(members.collect()))
    }
}
