//! A text's meaning at three precisions: 32, 8 and 1 bits for each dimension.

use serde::{Deserialize, Serialize};

use crate::ModelId;

/// Scales `values` so that the largest is ±127. Returns them with the size of one step.
#[expect(clippy::as_conversions, reason = "there is no other way from a float, and it saturates")]
pub fn quantised(values: &[f32]) -> (Vec<i8>, f32) {
    let largest = values.iter().fold(f32::MIN_POSITIVE, |largest, it| it.abs().max(largest));
    let step = largest / f32::from(i8::MAX);
    (values.iter().map(|value| (value / step).round() as i8).collect(), step)
}

/// A vector of length 1, or all zeros.
#[derive(Debug, Clone, PartialEq)]
pub struct UnitVector(Vec<f32>);

impl UnitVector {
    pub fn of(mut values: Vec<f32>) -> Self {
        let length = values.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
        values.iter_mut().for_each(|value| *value /= length);
        Self(values)
    }

    /// The weighted mean, or `None` if there are no directions.
    pub fn mean(directions: impl IntoIterator<Item = (Self, f32)>) -> Option<Self> {
        let mut sum = Vec::new();
        for (Self(values), weight) in directions {
            sum.resize(values.len(), 0.0);
            sum.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
        }
        (!sum.is_empty()).then(|| Self::of(sum))
    }

    /// The cosine, from -1 to 1.
    pub fn likeness(&self, other: &Self) -> f32 {
        self.0.iter().zip(&other.0).map(|(a, b)| a * b).sum()
    }

    pub fn values(&self) -> &[f32] {
        &self.0
    }
}

/// A vector with 8 bits for each dimension, as it is stored and sent.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Vector(Vec<i8>);

impl Vector {
    pub fn of(values: &[f32]) -> Self {
        Self(quantised(values).0)
    }

    pub fn direction(&self) -> UnitVector {
        UnitVector::of(self.0.iter().copied().map(f32::from).collect())
    }

    pub fn sketch(&self) -> Sketch {
        let signs = |eight: &[i8]| eight.iter().rfold(0, |bits, it| bits << 1 | u8::from(*it > 0));
        Sketch(self.0.chunks(8).map(signs).collect())
    }
}

/// A vector reduced to its signs. The errors of several sketches cancel out in their mean.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sketch(Vec<u8>);

impl Sketch {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn direction(&self) -> UnitVector {
        let signs =
            |&bits: &u8| (0..8).map(move |nth| if bits >> nth & 1 == 1 { 1.0 } else { -1.0 });
        UnitVector::of(self.0.iter().flat_map(signs).collect())
    }
}

/// A vector with the ID of its encoder, as vectors of different encoders cannot be compared.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Embedding {
    pub encoder: ModelId,
    #[serde(with = "crate::packed")]
    pub vector: Vector,
}
