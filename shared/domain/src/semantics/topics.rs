//! Labels for comments, by their likeness to operators' examples.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::UnitVector;
use crate::{Invalid, TopicName, check_range, ensure_field, text};

const MAX_TOPICS: usize = 20;
/// This is limited because each new instance of `embed` encodes all the examples.
const MAX_EXAMPLES: usize = 200;
const MAX_LABELS: usize = 2;
/// A second label is given only if it fits nearly as well as the first.
const RUNNER_UP_SHARE: f32 = 0.9;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Topics {
    /// By name, texts that are typical of the topic, in any language.
    #[schema(value_type = HashMap<String, Vec<String>>)]
    pub topics: BTreeMap<TopicName, Vec<String>>,
    /// The least cosine between a comment and the mean of a topic's examples.
    pub min_likeness: f32,
}

impl Default for Topics {
    fn default() -> Self {
        Self { topics: BTreeMap::new(), min_likeness: 0.25 }
    }
}

impl Topics {
    pub fn check(&self) -> Result<(), Invalid> {
        check_range("min_likeness", self.min_likeness, 0.0..=1.0)?;
        let fits = self.topics.len() <= MAX_TOPICS
            && self.topics.values().flatten().count() <= MAX_EXAMPLES;
        ensure_field!(
            fits,
            "topics: the limit is {MAX_TOPICS}, with {MAX_EXAMPLES} examples in all"
        );
        for (name, examples) in &self.topics {
            ensure_field!(!examples.is_empty(), "topics.{name}: needs an example");
            for (nth, example) in examples.iter().enumerate() {
                text::NOTE.require(&format!("topics.{name}[{nth}]"), example)?;
            }
        }
        Ok(())
    }
}

pub struct Labeller {
    /// The mean of each topic's examples.
    pub centres: Vec<(TopicName, UnitVector)>,
    pub min_likeness: f32,
}

impl Labeller {
    /// The topics of a comment, the closest first.
    pub fn labels(&self, comment: &UnitVector) -> Vec<TopicName> {
        let mut fits =
            Vec::from_iter(self.centres.iter().map(|(name, it)| (it.likeness(comment), name)));
        fits.sort_by(|a, b| b.0.total_cmp(&a.0));
        let least =
            fits.first().map_or(0.0, |best| best.0 * RUNNER_UP_SHARE).max(self.min_likeness);
        fits.into_iter()
            .take(MAX_LABELS)
            .filter(|it| it.0 >= least)
            .map(|it| it.1.clone())
            .collect()
    }
}
