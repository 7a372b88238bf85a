//! `sort=for_you`: the comments that lead a thread for one reader.

use std::collections::{HashMap, HashSet};

use futures::future::OptionFuture;
use teahouse_api::{Api, Result};
use teahouse_domain::{
    CommentId, ModelId, PostId, Target, UserId,
    comments::CommentList,
    semantics::{
        EncoderSettings, Interests, UnitVector,
        for_you::{Blend, CommentCandidate},
    },
};
use teahouse_store::{BatchRequest, Read, comments::HotPointer, semantics::HOT_CANDIDATES};

use crate::reader::Reader;

pub struct ReaderInterests {
    encoder: ModelId,
    interests: Interests,
}

impl ReaderInterests {
    /// Reads a user's interests. Returns `None` without an encoder or a history.
    pub async fn of(api: &Api, user: &UserId) -> Result<Option<Self>> {
        let wanted = BatchRequest::default().and::<Interests>(user).and::<EncoderSettings>(&());
        // The read is strong, so that a reset applies from the next page.
        let mut found = api.store.fetch(wanted, Read::Strong).await?;
        let encoder = found.take::<EncoderSettings>(&())?.and_then(|settings| settings.id());
        let interests =
            found.take::<Interests>(user)?.filter(|it| it.encoder() == encoder.as_ref());
        let interests = interests.filter(|it| !it.all_targets().is_empty());
        Ok(encoder.zip(interests).map(|(encoder, interests)| Self { encoder, interests }))
    }
}

/// A list's hottest and newest comments, in the hot order. It is the same for every reader.
pub struct Candidates(Vec<(CommentId, u16, Option<EncodedText>)>);

/// A text's vector, with the encoder that made it.
type EncodedText = (ModelId, UnitVector);

impl Candidates {
    pub fn size(&self) -> usize {
        self.0.len() + 1
    }
}

impl Reader {
    pub async fn chosen_for(
        &self,
        ReaderInterests { encoder, mut interests }: ReaderInterests,
        post: PostId,
        list: &CommentList,
        hot: Option<HotPointer>,
    ) -> Result<Vec<CommentId>> {
        let targets = interests.all_targets();
        let sketches = async { Ok(self.api.store.sketches(&targets, &encoder).await?) };
        let (candidates, sketches) = tokio::try_join!(
            self.candidates(list, self.gather(post, list, hot, &encoder)),
            sketches
        )?;
        interests.fill(&sketches);
        let Some(direction) = interests.direction(&encoder) else { return Ok(Vec::new()) };
        let candidates =
            Vec::from_iter(candidates.0.iter().map(|(id, place, known)| CommentCandidate {
                id: *id,
                place: *place,
                direction: known.as_ref().filter(|it| it.0 == encoder).map(|it| &it.1),
                is_familiar: interests.include(Target::Comment(*id)),
            }));
        Ok(Blend::default().choose(&direction, &candidates))
    }

    async fn gather(
        &self,
        post: PostId,
        list: &CommentList,
        hot: Option<HotPointer>,
        encoder: &ModelId,
    ) -> Result<Candidates> {
        let store = &self.api.store;
        let hot = OptionFuture::from(hot.map(|hot| self.hot(list, hot.version)));
        let (hot, latest, copied) =
            tokio::join!(hot, store.latest_vectors(post), store.hot_vectors(list));
        let hot = hot.transpose()?.flatten();
        let mut latest = latest?;
        if let CommentList::Circle(_, circle) = list {
            latest.retain(|it| it.circle.as_ref() == Some(circle));
        }
        let scored = Vec::from_iter(hot.iter().flat_map(|hot| hot.ranked.scored_with_times()));
        let scored_ids = HashSet::<_>::from_iter(scored.iter().map(|it| it.0));
        let unscored = latest.iter().map(|it| it.id).filter(|id| !scored_ids.contains(id));
        let in_hot_order = Vec::from_iter(scored.iter().map(|it| it.0).chain(unscored));

        let copied = copied?.into_iter().filter(|it| it.embedding.encoder == *encoder);
        let mut vectors = HashMap::from_iter(copied.chain(latest).map(|it| (it.id, it)));
        if let Some(hot) = &hot {
            let others = store.candidate_vectors(post, &hot.ranked, &vectors).await?;
            vectors.extend(others.into_iter().map(|it| (it.id, it)));
        }

        let members = in_hot_order.into_iter().zip(0..).filter_map(|(id, place)| {
            let known = vectors
                .remove(&id)
                .map(|it| (it.embedding.encoder, it.embedding.vector.direction()));
            (known.is_some() || usize::from(place) < HOT_CANDIDATES).then_some((id, place, known))
        });
        Ok(Candidates(members.collect()))
    }
}
