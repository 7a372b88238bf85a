//! A second score for what the n-grams are unsure of: a logistic regression over the first score
//! and the text's vector.

use std::{collections::BTreeMap, ops::Range};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use teahouse_domain::{Category, ModelId, semantics::Vector};

use super::{
    Example, Model, Scores, features, probability,
    train::{Case, fit, train},
};

const UNSURE: Range<f64> = 0.15..0.9;
/// A model is too sure of its training data, so each example is scored by one that never saw it.
const FOLDS: usize = 4;
/// This is enough for a few hundred weights, and takes a few minutes to encode.
const MOST_EXAMPLES: usize = 6_000;
/// Shrinks the inputs, and so how far the weights move from trusting the first score alone.
const INPUT_SCALE: f32 = 0.5;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SecondScorer {
    encoder: ModelId,
    /// The weights of the first score's margin, of the bias, and of each dimension.
    weights: BTreeMap<Category, Vec<f32>>,
}

#[expect(clippy::as_conversions, reason = "there is no other way to a narrower float")]
fn narrow(value: f64) -> f32 {
    value as f32
}

fn inputs(first: f64, vector: &Vector) -> features::Vector {
    let margin = narrow((first / (1.0 - first)).ln());
    let values = [&[margin, 1.0], vector.direction().values()].concat();
    features::Vector::dense(values.into_iter().map(|value| value * INPUT_SCALE))
}

impl Model {
    /// The encoder from whose vectors it can give a second score.
    pub fn encoder(&self) -> Option<&ModelId> {
        self.second.as_ref().map(|second| &second.encoder)
    }

    fn second_weights(&self, encoder: &ModelId, category: &Category) -> Option<&Vec<f32>> {
        self.second.as_ref().filter(|it| it.encoder == *encoder)?.weights.get(category)
    }

    /// Whether a vector from `encoder` could change these scores.
    pub fn is_unsure(&self, scores: &Scores, encoder: &ModelId) -> bool {
        scores.iter().any(|(category, score)| {
            UNSURE.contains(score) && self.second_weights(encoder, category).is_some()
        })
    }

    pub fn look_again(&self, scores: &mut Scores, encoder: &ModelId, vector: &Vector) {
        for (category, score) in scores.iter_mut().filter(|(_, score)| UNSURE.contains(*score)) {
            let Some(weights) = self.second_weights(encoder, category) else { continue };
            *score = probability(
                inputs(*score, vector).dot(|nth| weights.get(nth).copied().unwrap_or(0.0)),
            );
        }
    }

    /// Adds a second score to a model that [`train`] made from `examples` and `base`. `encode`
    /// gives `None` for a text that is too long for the encoder. Returns how many examples were
    /// used.
    pub fn train_second_look(
        &mut self,
        (examples, base): (&[Example], Option<&Self>),
        encoder: &ModelId,
        encode: impl FnOnce(&[&str]) -> Result<Vec<Option<Vector>>>,
    ) -> Result<usize> {
        let unsure = unsure_among(examples, base)?;
        let vectors = encode(&Vec::from_iter(unsure.iter().map(|it| it.0.text.as_str())))?;
        let encoded = unsure.iter().zip(vectors).filter_map(|(it, vector)| Some((it, vector?)));
        let encoded = Vec::from_iter(encoded);
        let mut weights = BTreeMap::new();
        for category in self.categories() {
            // An unlabelled example is trained towards its first score. If it were left out, its
            // kind of text would be judged by whichever labelled kind it resembles, such as tweets
            // by video spam.
            let lessons =
                Vec::from_iter(encoded.iter().filter_map(|((example, scores), vector)| {
                    let first = scores.get(category).filter(|it| UNSURE.contains(*it))?;
                    let share = example.labels.get(category).map_or(*first, |it| f64::from(*it));
                    Some((inputs(*first, vector), narrow(share), example.weight))
                }));
            let before = self.second_weights(encoder, category).cloned();
            let Some((first, ..)) = lessons.first() else {
                weights.extend(before.map(|it| (category.clone(), it)));
                continue;
            };
            let mut start = before.unwrap_or_else(|| vec![1.0 / INPUT_SCALE]);
            start.resize(first.entries().count(), 0.0);
            let cases = lessons.iter().flat_map(|(inputs, share, weight)| {
                let parts =
                    [(true, *share), (false, 1.0 - share)].into_iter().filter(|it| it.1 > 0.0);
                parts.map(move |(label, share)| Case::new(inputs, label, weight * share))
            });
            weights.insert(category.clone(), fit(cases.collect(), start));
        }
        self.second = Some(SecondScorer { encoder: encoder.clone(), weights });
        Ok(encoded.len())
    }
}

/// The examples that are scored as unsure by a model that has not seen them, with those scores.
fn unsure_among<'a>(
    examples: &'a [Example],
    base: Option<&Model>,
) -> Result<Vec<(&'a Example, Scores)>> {
    let mut unsure = Vec::new();
    let mut dice = fastrand::Rng::with_seed(1);
    // The fold goes by the text, so that a repeated text is never on both sides.
    let fold_of = |it: &Example| it.text.bytes().map(usize::from).sum::<usize>() % FOLDS;
    for fold in 0..FOLDS {
        let (unseen, seen): (Vec<_>, Vec<_>) = examples.iter().partition(|it| fold_of(it) == fold);
        let model = train(&Vec::from_iter(seen.into_iter().cloned()), base.cloned())?;
        unsure.extend(unseen.into_iter().map(|it| (it, model.scores(&it.text))));
    }
    unsure.retain(|(_, scores)| scores.values().any(|it| UNSURE.contains(it)));
    dice.shuffle(&mut unsure);
    unsure.truncate(MOST_EXAMPLES);
    Ok(unsure)
}
