//! A logistic regression for each category, over hashed n-grams of characters and words.

mod cues;
mod features;
mod second;
mod train;

use std::{
    collections::BTreeMap,
    io::{Read, Write},
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, read::GzDecoder, write::GzEncoder};
use serde::{Deserialize, Serialize};
use teahouse_domain::{Category, moderation::MAX_CATEGORIES};

use self::{
    features::{BUCKETS, Features, passages},
    second::SecondScorer,
};

pub use self::train::{Example, train};

/// This also versions the features, so change it when they change.
const MAGIC: &[u8] = b"teahouse-model-1\n";
/// A weight is stored as a whole number of these steps.
const WEIGHT_STEP: f32 = 1.0 / 32.0;

/// A score from 0 to 1 for each category.
pub type Scores = BTreeMap<Category, f64>;

fn probability(margin: f32) -> f64 {
    (1e4 / (1.0 + f64::from(-margin).exp())).round() / 1e4
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Model {
    /// By bucket, how rare its n-grams were in training.
    rarity: Vec<u8>,
    weights: BTreeMap<Category, Vec<i16>>,
    second: Option<SecondScorer>,
}

impl Model {
    pub const BUILT_IN: &[u8] = include_bytes!("../../model/built-in.model");

    pub fn decode(file: &[u8]) -> Result<Self> {
        let zipped =
            file.strip_prefix(MAGIC).context("it is not a model that this release can read")?;
        let mut packed = Vec::new();
        let most = BUCKETS * (3 * MAX_CATEGORIES + 2);
        GzDecoder::new(zipped)
            .take(most.try_into()?)
            .read_to_end(&mut packed)
            .context("the model is damaged")?;
        let model: Self = postcard::from_bytes(&packed).context("the model is damaged")?;
        let is_whole =
            model.rarity.len() == BUCKETS && model.weights.values().all(|it| it.len() == BUCKETS);
        ensure!(is_whole && model.weights.len() <= MAX_CATEGORIES, "the model is damaged");
        Ok(model)
    }

    pub fn encode(&self) -> Result<Vec<u8>> {
        let mut zipped = GzEncoder::new(MAGIC.to_vec(), Compression::best());
        zipped.write_all(&postcard::to_stdvec(self)?)?;
        Ok(zipped.finish()?)
    }

    pub fn categories(&self) -> impl Iterator<Item = &Category> {
        self.weights.keys()
    }

    /// A long text scores as its worst passage, so padding hides nothing.
    pub fn scores(&self, text: &str) -> Scores {
        let mut scores = BTreeMap::from_iter(self.categories().map(|it| (it.clone(), 0.0)));
        for passage in passages(text) {
            let vector = Features::of(&passage).vector(&self.rarity);
            for (weights, score) in self.weights.values().zip(scores.values_mut()) {
                let margin =
                    vector.dot(|bucket| weights.get(bucket).map_or(0.0, |it| f32::from(*it)));
                *score = f64::max(*score, probability(margin * WEIGHT_STEP));
            }
        }
        scores
    }
}
