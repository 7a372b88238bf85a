//! Merges slices of several lists that are sorted the same way.

use std::collections::BTreeMap;

use crate::{Entry, Order, Position, Slice};

/// Keeps the first entries of any number of slices. Entries with the same position count once.
#[derive(Debug, Clone)]
pub struct Merge<T> {
    order: Order,
    capacity: usize,
    entries: BTreeMap<Position, T>,
    /// Beyond this position, some list has entries that were not read or not kept.
    frontier: Option<Position>,
}

impl<T: Clone> Merge<T> {
    /// A merge of lists that are sorted newest first.
    pub fn new(capacity: usize) -> Self {
        Self { order: Order::Descending, capacity, entries: BTreeMap::new(), frontier: None }
    }

    pub fn of(
        order: Order,
        capacity: usize,
        slices: impl IntoIterator<Item = Slice<T>>,
    ) -> Slice<T> {
        let mut merge = Self { order, ..Self::new(capacity) };
        slices.into_iter().for_each(|slice| merge.add(slice));
        merge.slice()
    }

    pub fn add(&mut self, slice: Slice<T>) {
        self.stop_at(slice.resume_after);
        self.entries.extend(slice.entries.into_iter().map(|entry| (entry.position, entry.value)));
        while self.entries.len() > self.capacity {
            let last_kept = match self.order {
                Order::Ascending => self.entries.pop_last().and(self.entries.keys().next_back()),
                Order::Descending => self.entries.pop_first().and(self.entries.keys().next()),
            };
            let last_kept = last_kept.cloned();
            self.stop_at(last_kept);
        }
    }

    fn is_whole_at(&self, position: &Position) -> bool {
        self.frontier.as_ref().is_none_or(|frontier| match self.order {
            Order::Ascending => position <= frontier,
            Order::Descending => position >= frontier,
        })
    }

    fn stop_at(&mut self, position: Option<Position>) {
        self.frontier = position.filter(|it| self.is_whole_at(it)).or(self.frontier.take());
    }

    /// The merged list, as far as it is known to be complete.
    pub fn slice(&self) -> Slice<T> {
        let known = self.entries.iter().filter(|(position, _)| self.is_whole_at(position));
        let mut entries: Vec<_> = known
            .map(|(position, value)| Entry { position: position.clone(), value: value.clone() })
            .collect();
        if self.order == Order::Descending {
            entries.reverse();
        }
        Slice { entries, resume_after: self.frontier.clone() }
    }
}
