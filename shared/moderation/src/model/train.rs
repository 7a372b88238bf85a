//! Training, from nothing or on top of a model.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use teahouse_domain::{Category, moderation::MAX_CATEGORIES};

use super::{
    Model, WEIGHT_STEP,
    features::{BUCKETS, Features, RARITY_STEP, Vector, passages},
};

/// How much an example of weight 1 counts against keeping the weights as they were.
const FIT: f32 = 6.0;
const LEAST_FREEDOM: f32 = 0.6;
const FREEDOM_BY_LEAN: f32 = 1.5;
const PASSES: usize = 15;

#[derive(Debug, Clone)]
pub struct Example {
    pub text: String,
    /// A category that is left out is unknown, not absent.
    pub labels: BTreeMap<Category, bool>,
    pub weight: f32,
}

#[expect(clippy::as_conversions, reason = "there is no other way from a float, and it saturates")]
fn rounded(value: f32) -> i16 {
    value.round() as i16
}

/// Each passage of a clean text is a clean example. An offending text is one example as a whole.
fn features_of(example: &Example) -> Vec<Features> {
    let passages = passages(&example.text);
    if example.labels.values().any(|is_positive| *is_positive) {
        return vec![Features::of(&passages.concat())];
    }
    passages.iter().map(|passage| Features::of(passage)).collect()
}

fn rarity_in(features: &[(&Example, Features)]) -> Vec<u8> {
    let mut counts = vec![1.0_f32; BUCKETS];
    let mut total = 1.0_f32;
    for (_, features) in features {
        features
            .buckets()
            .for_each(|bucket| counts.get_mut(bucket).into_iter().for_each(|it| *it += 1.0));
        total += 1.0;
    }
    let steps = |count: f32| rounded((1.0 + (total / count).ln()) / RARITY_STEP);
    counts.into_iter().map(|count| steps(count).try_into().unwrap_or(u8::MAX)).collect()
}

/// The same examples give the same model. With a `base`, its weights move as little as they can.
pub fn train(examples: &[Example], base: Option<Model>) -> Result<Model> {
    let features = examples
        .iter()
        .flat_map(|it| features_of(it).into_iter().map(move |features| (it, features)));
    let features = Vec::from_iter(features);
    let mut model = base.unwrap_or_else(|| Model {
        rarity: rarity_in(&features),
        weights: BTreeMap::new(),
        second: None,
    });
    let vectors = Vec::from_iter(
        features.into_iter().map(|(it, features)| (it, features.vector(&model.rarity))),
    );
    for category in BTreeSet::from_iter(examples.iter().flat_map(|it| it.labels.keys())) {
        let cases = vectors.iter().filter_map(|(example, vector)| {
            Some(Case::new(vector, *example.labels.get(category)?, example.weight))
        });
        let cases = Vec::from_iter(cases);
        let start = model.weights.remove(category);
        let has_both = [1.0, -1.0].iter().all(|sign| cases.iter().any(|case| case.sign == *sign));
        ensure!(
            has_both || start.is_some(),
            "`{category}` needs examples both with and without it"
        );
        let start = start.unwrap_or_else(|| vec![0; BUCKETS]);
        let weights = fit(cases, start.into_iter().map(|it| f32::from(it) * WEIGHT_STEP).collect());
        model.weights.insert(
            category.clone(),
            weights.into_iter().map(|it| rounded(it / WEIGHT_STEP)).collect(),
        );
    }
    ensure!(
        model.weights.len() <= MAX_CATEGORIES,
        "a model has at most {MAX_CATEGORIES} categories"
    );
    Ok(model)
}

pub(super) struct Case<'a> {
    vector: &'a Vector,
    sign: f32,
    bound: f32,
    /// How much of the vector is in the weights: between 0 and `bound`.
    dual: f32,
}

impl<'a> Case<'a> {
    pub fn new(vector: &'a Vector, label: bool, weight: f32) -> Self {
        Self { vector, sign: if label { 1.0 } else { -1.0 }, bound: FIT * weight, dual: 0.0 }
    }
}

/// How freely each weight may move. A feature that leans more to one class is freer.
fn freedom_of(cases: &[Case<'_>]) -> Vec<f32> {
    let mut counts = vec![[0.0_f32; 2]; BUCKETS];
    let mut totals = [1.0_f32; 2];
    for case in cases {
        let count =
            |[clean, faulty]: &mut [f32; 2]| *(if case.sign > 0.0 { faulty } else { clean }) += 1.0;
        count(&mut totals);
        case.vector
            .entries()
            .for_each(|(bucket, _)| counts.get_mut(bucket).into_iter().for_each(count));
    }
    let [clean, faulty] = totals;
    // This smooths as if each feature had been seen twice more, in neither class's favour.
    let smoothing = 2.0 / (clean + faulty);
    let freedom = |[in_clean, in_faulty]: [f32; 2]| {
        let lean = ((in_faulty / faulty + smoothing) / (in_clean / clean + smoothing)).ln();
        LEAST_FREEDOM + FREEDOM_BY_LEAN * lean * lean
    };
    counts.into_iter().map(freedom).collect()
}

/// Coordinate ascent on the dual of L2-regularised logistic loss, which has no step size to tune.
pub(super) fn fit(mut cases: Vec<Case<'_>>, mut weights: Vec<f32>) -> Vec<f32> {
    let mut dice = fastrand::Rng::with_seed(1);
    let freedom = freedom_of(&cases);
    let freed = |(bucket, value): (usize, f32)| value * freedom.get(bucket).copied().unwrap_or(0.0);
    for _ in 0..PASSES {
        dice.shuffle(&mut cases);
        for case in &mut cases {
            let margin =
                case.sign * case.vector.dot(|bucket| weights.get(bucket).copied().unwrap_or(0.0));
            let length: f32 = case.vector.entries().map(|entry| entry.1 * freed(entry)).sum();
            let mut low = 0.0;
            let mut high = case.bound;
            // The best value equals the error that would be left with it, which bisection finds.
            for _ in 0..24 {
                let dual = f32::midpoint(low, high);
                let error = case.bound / (1.0 + (margin + length * (dual - case.dual)).exp());
                if dual < error { low = dual } else { high = dual }
            }
            for entry in case.vector.entries() {
                let step = case.sign * (low - case.dual) * freed(entry);
                weights.get_mut(entry.0).into_iter().for_each(|weight| *weight += step);
            }
            case.dual = low;
        }
    }
    weights
}
