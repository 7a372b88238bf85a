//! A reader's interests: what they last liked and read.
//!
//! The signals are stored one by one, not as a sum. So repeats and reordering are harmless, and an
//! unlike takes back exactly what its like added. A stored signal only names its text. The text's
//! sketch is in one row that all readers share, which is deleted with the text.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Sketch, UnitVector};
use crate::{ModelId, Target};

/// How many of each kind are kept, so reads never crowd out likes. Each costs half a read unit.
pub const KEPT_SIGNALS: usize = 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SignalKind {
    Like,
    Read,
}

impl SignalKind {
    fn weight(self) -> f32 {
        if self == Self::Like { 3.0 } else { 1.0 }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    pub kind: SignalKind,
    pub target: Target,
    /// The version of the like, or 0 for a read.
    pub version: u64,
    pub at_micros: i64,
    /// This is `None` for an unlike, which is kept to overrule a late copy of its like. Sketches
    /// are emptied before they are stored.
    pub sketch: Option<Sketch>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interests {
    encoder: Option<ModelId>,
    reset_at: Option<Timestamp>,
    /// These are sorted by kind, and then newest first.
    #[serde(with = "crate::packed")]
    signals: Vec<Signal>,
}

impl Interests {
    /// Empty interests, which also ignore any earlier signals that are still in a queue.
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
        all.sort_by_key(|it| (it.kind, it.target, Reverse((it.version, it.at_micros))));
        all.dedup_by_key(|it| (it.kind, it.target));
        all.sort_by_key(|it| (it.kind, Reverse(it.at_micros), it.target));
        let by_kind = all.chunk_by(|a, b| a.kind == b.kind);
        self.signals = by_kind.flat_map(|it| it.iter().take(KEPT_SIGNALS)).cloned().collect();
    }

    pub fn encoder(&self) -> Option<&ModelId> {
        self.encoder.as_ref()
    }

    /// The texts whose sketches [`Self::fill`] needs.
    pub fn all_targets(&self) -> Vec<Target> {
        self.active().map(|it| it.target).collect()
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

    /// The mean of the signals, or `None` if there are none for this encoder.
    pub fn direction(&self, encoder: &ModelId) -> Option<UnitVector> {
        let weighted = |it: &Signal| {
            let sketch = it.sketch.as_ref().filter(|sketch| !sketch.is_empty())?;
            Some((sketch.direction(), it.kind.weight()))
        };
        UnitVector::mean(self.signals.iter().filter_map(weighted))
            .filter(|_| self.encoder() == Some(encoder))
    }

    /// The targets of one kind of signal, newest first.
    pub fn targets(&self, kind: SignalKind) -> Vec<Target> {
        self.active().filter(|it| it.kind == kind).map(|it| it.target).collect()
    }

    pub fn include(&self, target: Target) -> bool {
        self.active().any(|it| it.target == target)
    }

    fn active(&self) -> impl Iterator<Item = &Signal> {
        self.signals.iter().filter(|it| it.sketch.is_some())
    }
}
