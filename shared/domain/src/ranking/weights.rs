//! The numbers that operators tune, and their bounds.

use std::ops::RangeInclusive;

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::MAX_LIFTS;
use crate::Invalid;

/// The range of a like's or a comment's weight. A weight may also be 0.
pub(crate) const ENGAGEMENT_WEIGHT: RangeInclusive<f64> = 0.001..=1_000.0;
const SECTION_WEIGHT: RangeInclusive<f64> = 0.001..=100.0;
const FLOOR: RangeInclusive<f64> = 0.001..=100.0;
/// At 0.1, a week of decay still leaves a score that is not 0.
pub(crate) const DECAY_BASE: RangeInclusive<f64> = 0.1..=1.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Weights {
    pub like_weight: f64,
    pub comment_weight: f64,
    /// What is left of a score after an hour.
    pub decay_base: f64,
    pub section_weight: f64,
    /// The least engagement that an author's newest post counts as having, for two hours.
    pub new_post_floor: f64,
    /// How many places on the first page go to new posts in turn.
    pub new_post_places: u8,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            like_weight: 1.0,
            comment_weight: 3.0,
            decay_base: 0.95,
            section_weight: 1.0,
            new_post_floor: 3.0,
            new_post_places: 2,
        }
    }
}

impl Weights {
    /// What is left of a score after `age`.
    pub fn decay(&self, age: SignedDuration) -> f64 {
        self.decay_base.powf(age.as_secs_f64() / 3600.0)
    }

    /// Each field's name, its value, and the quantity by which the size of a change is judged. For
    /// the decay that is its rate, which changes by the same factor as the half-life but stays
    /// finite.
    pub(super) fn measures(&self) -> [(&'static str, f64, f64); 6] {
        let plain = |name: &'static str, value: f64| (name, value, value);
        [
            plain("like_weight", self.like_weight),
            plain("comment_weight", self.comment_weight),
            ("decay_base", self.decay_base, self.decay_base.ln().abs()),
            plain("section_weight", self.section_weight),
            plain("new_post_floor", self.new_post_floor),
            plain("new_post_places", self.new_post_places.into()),
        ]
    }
}

/// A field that is left out keeps its value.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct WeightsEdit {
    #[schema(minimum = 0, maximum = 1000)]
    pub like_weight: Option<f64>,
    #[schema(minimum = 0, maximum = 1000)]
    pub comment_weight: Option<f64>,
    #[schema(minimum = 0.1, maximum = 1)]
    pub decay_base: Option<f64>,
    #[schema(minimum = 0, maximum = 100)]
    pub section_weight: Option<f64>,
    #[schema(minimum = 0, maximum = 100)]
    pub new_post_floor: Option<f64>,
    #[schema(maximum = 5)]
    pub new_post_places: Option<u8>,
}

impl WeightsEdit {
    /// The edit that copies a section's weights to the site. The section weight is left out.
    pub fn promoting(weights: Weights) -> Self {
        Self {
            like_weight: Some(weights.like_weight),
            comment_weight: Some(weights.comment_weight),
            decay_base: Some(weights.decay_base),
            section_weight: None,
            new_post_floor: Some(weights.new_post_floor),
            new_post_places: Some(weights.new_post_places),
        }
    }

    pub fn over(&self, base: Weights) -> Weights {
        Weights {
            like_weight: self.like_weight.unwrap_or(base.like_weight),
            comment_weight: self.comment_weight.unwrap_or(base.comment_weight),
            decay_base: self.decay_base.unwrap_or(base.decay_base),
            section_weight: self.section_weight.unwrap_or(base.section_weight),
            new_post_floor: self.new_post_floor.unwrap_or(base.new_post_floor),
            new_post_places: self.new_post_places.unwrap_or(base.new_post_places),
        }
    }

    /// Checks each field. `path` is the prefix of their names in errors, such as `variants[0].`.
    pub fn check(&self, path: &str) -> Result<(), Invalid> {
        let places = 0.0..=f64::from(MAX_LIFTS);
        let fields = [
            ("like_weight", self.like_weight, true, ENGAGEMENT_WEIGHT),
            ("comment_weight", self.comment_weight, true, ENGAGEMENT_WEIGHT),
            ("decay_base", self.decay_base, false, DECAY_BASE),
            ("section_weight", self.section_weight, true, SECTION_WEIGHT),
            ("new_post_floor", self.new_post_floor, true, FLOOR),
            ("new_post_places", self.new_post_places.map(f64::from), false, places),
        ];
        for (name, value, or_zero, range) in fields {
            let Some(value) = value else { continue };
            check_weight(&format!("{path}{name}"), value, or_zero, range)?;
        }
        Ok(())
    }
}

pub(crate) fn check_weight(
    name: &str,
    value: f64,
    or_zero: bool,
    range: RangeInclusive<f64>,
) -> Result<(), Invalid> {
    if range.contains(&value) || or_zero && value == 0.0 {
        return Ok(());
    }
    let zero = if or_zero { "0, or " } else { "" };
    let (low, high) = range.into_inner();
    Err(Invalid::new("invalid_weight", format!("{name}: must be {zero}between {low} and {high}")))
}
