//! A reader's interests: what they last liked and read.
//!
//! Keeping the signals, and not their sum, is what makes a repeat harmless, lets them come in any
//! order, and lets an unlike take back exactly what its like added.
//!
//! A stored signal only names its text. The text's sketch has one row, which all readers share and
//! which goes when the text does.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Direction, Sketch};
use crate::ids::{ModelId, Target};

/// Of each gesture, so that reads never crowd out likes. Each costs half a read unit on a first page.
pub const KEPT_SIGNALS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Gesture {
    Like,
    Read,
}

impl Gesture {
    fn weight(self) -> f32 {
        if self == Self::Like { 3.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    pub gesture: Gesture,
    pub target: Target,
    /// Of the like. A read has none.
    pub version: u64,
    pub at_micros: i64,
    /// `None` for an unlike, which stays to outrank a late copy of its like. Empty as it is stored.
    pub sketch: Option<Sketch>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interests {
    encoder: Option<ModelId>,
    reset_at: Option<Timestamp>,
    /// By gesture, the latest first.
    #[serde(with = "crate::packed")]
    signals: Vec<Signal>,
}

impl Interests {
    /// Empty, and closed to the signals that are still on their way.
    pub fn reset(now: Timestamp) -> Self {
        Self { reset_at: Some(now), ..Self::default() }
    }

    pub fn note(&mut self, encoder: &ModelId, signals: &[Signal]) {
        let mut all = std::mem::take(&mut self.signals);
        if self.encoder.replace(encoder.clone()).as_ref() != Some(encoder) {
            all.clear();
        }
        let since = self.reset_at.map(Timestamp::as_microsecond);
        all.extend(signals.iter().filter(|it| Some(it.at_micros) > since).cloned());
        all.sort_by_key(|it| (it.gesture, it.target, Reverse((it.version, it.at_micros))));
        all.dedup_by_key(|it| (it.gesture, it.target));
        all.sort_by_key(|it| (it.gesture, Reverse(it.at_micros), it.target));
        let by_gesture = all.chunk_by(|a, b| a.gesture == b.gesture);
        self.signals = by_gesture.flat_map(|it| it.iter().take(KEPT_SIGNALS)).cloned().collect();
    }

    pub fn encoder(&self) -> Option<&ModelId> {
        self.encoder.as_ref()
    }

    /// The texts whose sketches [`Self::fill`] needs.
    pub fn all_targets(&self) -> Vec<Target> {
        self.standing().map(|it| it.target).collect()
    }

    pub fn fill(&mut self, sketches: &HashMap<Target, Sketch>) {
        for signal in self.signals.iter_mut().filter(|it| it.sketch.is_some()) {
            if let Some(sketch) = sketches.get(&signal.target) {
                signal.sketch = Some(sketch.clone());
            }
        }
    }

    /// Empties every sketch, and returns those that held anything.
    pub fn take_sketches(&mut self) -> HashMap<Target, Sketch> {
        let taken = self
            .signals
            .iter_mut()
            .filter_map(|it| Some((it.target, std::mem::take(it.sketch.as_mut()?))));
        taken.filter(|(_, sketch)| !sketch.is_empty()).collect()
    }

    /// `None` without a history under this encoder.
    pub fn direction(&self, encoder: &ModelId) -> Option<Direction> {
        let weighted = |it: &Signal| {
            let sketch = it.sketch.as_ref().filter(|sketch| !sketch.is_empty())?;
            Some((sketch.direction(), it.gesture.weight()))
        };
        Direction::mean(self.signals.iter().filter_map(weighted))
            .filter(|_| self.encoder() == Some(encoder))
    }

    /// The latest first.
    pub fn targets(&self, gesture: Gesture) -> Vec<Target> {
        self.standing().filter(|it| it.gesture == gesture).map(|it| it.target).collect()
    }

    pub fn include(&self, target: Target) -> bool {
        self.standing().any(|it| it.target == target)
    }

    fn standing(&self) -> impl Iterator<Item = &Signal> {
        self.signals.iter().filter(|it| it.sketch.is_some())
    }
}
