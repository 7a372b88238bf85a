//! Ordered lists. What a reader may see of them is decided elsewhere.

use futures::FutureExt;

use crate::{
    Item, Position, Read, Record, Result, Store, StoreError, item, keys::Partition, string,
    string_at,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Order {
    Ascending,
    Descending,
}

/// One list, in one order.
#[derive(Debug, Clone)]
pub struct Listing<T> {
    pub(crate) partition: Partition,
    pub(crate) order: Order,
    pub(crate) read: Read,
    /// The lowest and the highest position, if the list is only a part of its partition.
    pub(crate) bounds: Option<(Position, Position)>,
    /// Decodes a row. It returns `None` for a row that should be skipped.
    pub(crate) decode: fn(&Position, Item) -> Result<Option<T>>,
}

#[derive(Debug, Clone)]
pub struct Entry<T, P = Position> {
    pub position: P,
    pub value: T,
}

/// Part of a list. It can be short, or empty, and still not be the last.
#[derive(Debug, Clone)]
pub struct Slice<T, P = Position> {
    pub entries: Vec<Entry<T, P>>,
    /// The position to continue after, or `None` at the end of the list.
    pub resume_after: Option<P>,
}

impl<T: Clone, P> Slice<T, P> {
    pub fn values(&self) -> Vec<T> {
        self.entries.iter().map(|entry| entry.value.clone()).collect()
    }
}

impl<T> Slice<T> {
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Slice<U> {
        let entries = self
            .entries
            .into_iter()
            .map(|Entry { position, value }| Entry { position, value: change(value) });
        Slice { entries: entries.collect(), resume_after: self.resume_after }
    }

    /// Cuts off a slice of a descending list below `floor`.
    pub fn down_to(mut self, floor: &Position) -> Self {
        self.entries.retain(|entry| entry.position >= *floor);
        self.resume_after = self.resume_after.filter(|position| position > floor);
        self
    }
}

impl<T, P: Clone> Slice<T, P> {
    /// Takes up to `count` entries off the front.
    pub fn take_first(&mut self, count: usize) -> Self {
        let entries: Vec<_> = self.entries.drain(..count.min(self.entries.len())).collect();
        let resume_after = match entries.last() {
            Some(last) if !self.entries.is_empty() => Some(last.position.clone()),
            _ => self.resume_after.clone(),
        };
        Self { entries, resume_after }
    }
}

impl<T> Listing<T> {
    pub(crate) fn new(
        partition: Partition,
        order: Order,
        decode: fn(&Position, Item) -> Result<Option<T>>,
    ) -> Self {
        Self { partition, order, read: Read::Eventual, bounds: None, decode }
    }

    pub(crate) fn between(self, lowest: Position, highest: Position) -> Self {
        Self { bounds: Some((lowest, highest)), ..self }
    }

    /// Reads with strong consistency, which an index does not support.
    pub fn strongly(self) -> Self {
        Self { read: Read::Strong, ..self }
    }

    /// Reads at half the price, but perhaps a second behind.
    pub fn eventually(self) -> Self {
        Self { read: Read::Eventual, ..self }
    }

    /// A name that is unique to this list and order. Cursors are bound to it.
    pub fn name(&self) -> String {
        let Partition { table, pk, .. } = &self.partition;
        let order = if self.order == Order::Ascending { "asc" } else { "desc" };
        format!("{table:?}/{}/{order}/{pk}", self.partition.pk_name())
    }
}

pub(crate) fn timed_id<T: std::str::FromStr>(position: &Position, _: Item) -> Result<Option<T>> {
    position.timed_id().map(Some).ok_or(StoreError::Malformed("list entry"))
}

pub(crate) fn whole<T: Record>(_: &Position, item: Item) -> Result<Option<T>> {
    item::decode(T::TYPE, item).map(Some)
}

pub(crate) fn plain_id<T: std::str::FromStr>(position: &Position, _: Item) -> Result<Option<T>> {
    position.0.parse().map(Some).map_err(|_| StoreError::Malformed("list entry"))
}

impl Store {
    /// Reads up to `limit` entries after `after`, with one query.
    pub async fn list<T>(
        &self,
        listing: &Listing<T>,
        after: Option<&Position>,
        limit: usize,
    ) -> Result<Slice<T>> {
        let partition = &listing.partition;
        let mut query = self
            .client
            .query()
            .table_name(self.table_name(partition.table))
            .set_index_name(partition.index_name().map(str::to_owned))
            .consistent_read(listing.read == Read::Strong)
            .scan_index_forward(listing.order == Order::Ascending)
            // The extra row shows whether a full page is the last one.
            .limit(i32::try_from(limit + 1).unwrap_or(i32::MAX))
            .expression_attribute_values(":pk", string(&partition.pk));
        let mut condition = format!("{} = :pk", partition.pk_name());
        let is_ascending = listing.order == Order::Ascending;
        if let Some((lowest, highest)) = &listing.bounds {
            let (lowest, highest) = match after {
                Some(after) if is_ascending => (after.max(lowest), highest),
                Some(after) => (lowest, after.min(highest)),
                None => (lowest, highest),
            };
            if lowest > highest {
                return Ok(Slice { entries: Vec::new(), resume_after: None });
            }
            condition += &format!(" AND {} BETWEEN :lowest AND :highest", partition.sk_name());
            query = query.expression_attribute_values(":lowest", string(lowest));
            query = query.expression_attribute_values(":highest", string(highest));
        } else if let Some(after) = after {
            let beyond = if is_ascending { '>' } else { '<' };
            condition += &format!(" AND {} {beyond} :after", partition.sk_name());
            query = query.expression_attribute_values(":after", string(after));
        }
        let output = query.key_condition_expression(condition).send().boxed().await?;

        let position_of = |item: &Item| {
            let sort_key = string_at(item, partition.sk_name());
            sort_key.map(|key| Position(key.to_owned())).ok_or(StoreError::Malformed("list entry"))
        };
        let mut items = output.items.unwrap_or_default();
        // `BETWEEN` also returns the row at `after`, which the caller already has.
        items.retain(|item| position_of(item).ok().as_ref() != after);
        let last_read = if items.len() > limit {
            items.truncate(limit);
            items.last()
        } else {
            output.last_evaluated_key.as_ref()
        };
        let resume_after = last_read.map(position_of).transpose()?;
        let mut entries = Vec::with_capacity(items.len());
        for item in items {
            let position = position_of(&item)?;
            if let Some(value) = (listing.decode)(&position, item)? {
                entries.push(Entry { position, value });
            }
        }
        Ok(Slice { entries, resume_after })
    }

    /// Reads a whole list. Use it only for lists that are always short.
    pub async fn list_all<T>(&self, listing: &Listing<T>) -> Result<Vec<T>> {
        self.list_first(listing, usize::MAX).await
    }

    /// Reads the first `count` values, with as many queries as that takes.
    pub async fn list_first<T>(&self, listing: &Listing<T>, count: usize) -> Result<Vec<T>> {
        self.list_after(listing, None, count).await
    }

    pub(crate) async fn list_after<T>(
        &self,
        listing: &Listing<T>,
        mut after: Option<Position>,
        count: usize,
    ) -> Result<Vec<T>> {
        let mut values = Vec::new();
        loop {
            let slice = self.list(listing, after.as_ref(), count.min(1_000)).await?;
            values.extend(slice.entries.into_iter().map(|entry| entry.value));
            after = slice.resume_after;
            if after.is_none() || values.len() >= count {
                values.truncate(count);
                return Ok(values);
            }
        }
    }
}
