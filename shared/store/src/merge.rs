//! Merges slices of lists that run newest first.

use std::collections::BTreeMap;

use crate::{Entry, Position, Slice};

/// Keeps the newest entries of any number of slices, in bounded memory. Entries with one position
/// count once.
#[derive(Debug, Clone)]
pub struct Merge<T> {
    capacity: usize,
    entries: BTreeMap<Position, T>,
    /// Below this, some list has entries that were not read, or not kept.
    frontier: Option<Position>,
}

impl<T: Clone> Merge<T> {
    pub fn new(capacity: usize) -> Self {
        Self { capacity, entries: BTreeMap::new(), frontier: None }
    }

    pub fn add(&mut self, slice: Slice<T>) {
        self.frontier = self.frontier.take().max(slice.resume_after);
        self.entries.extend(slice.entries.into_iter().map(|entry| (entry.position, entry.value)));
        while self.entries.len() > self.capacity {
            self.entries.pop_first();
            self.frontier = self.frontier.take().max(self.entries.keys().next().cloned());
        }
    }

    /// The merged list, as far down as it is known to be whole.
    pub fn slice(&self) -> Slice<T> {
        let known = self.entries.iter().rev();
        let known = known.take_while(|(position, _)| Some(*position) >= self.frontier.as_ref());
        Slice {
            entries: known
                .map(|(position, value)| Entry { position: position.clone(), value: value.clone() })
                .collect(),
            resume_after: self.frontier.clone(),
        }
    }
}
