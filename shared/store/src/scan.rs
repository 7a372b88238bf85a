//! Every row of every table, a page at a time. Only exports, restores and verifications read so.

use futures::FutureExt;
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    article::Binding,
    comment::Comment,
    ids::UserId,
    import::ImportedAlias,
    like::Like,
    points::Grant,
    post::Post,
    tally::{Claim, Subject},
    tie::Tie,
};

use crate::{
    Entry, Record, Result, Slice, Store, StoreError,
    facts::Envelope,
    item::{self, Item, TYPE, string_at},
    keys::{self, Key, Table},
};

pub(crate) const TABLES: [Table; 4] =
    [Table::Facts, Table::Reactions, Table::Views, Table::ReactionViews];

/// A table, and the key after which to go on in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ScanPlace(Table, Option<(String, String)>);

impl ScanPlace {
    pub fn is_past_facts(&self) -> bool {
        self.0 > Table::Reactions
    }

    /// Of the derived rows, an export needs only balances.
    pub fn is_past_balances(&self) -> bool {
        self.0 == Table::ReactionViews
    }
}

/// A row of any type.
#[derive(Debug, Clone)]
pub struct Row {
    pub(crate) key: Key,
    pub(crate) item: Item,
}

impl Row {
    pub(crate) fn is(&self, kind: &str) -> bool {
        string_at(&self.item, TYPE) == Some(kind)
    }

    /// `None` if it is of another type.
    pub fn read<T: Record>(&self) -> Result<Option<T>> {
        self.is(T::TYPE).then(|| item::decode(T::TYPE, self.item.clone())).transpose()
    }

    pub(crate) fn all<T: Record>(rows: &[Self]) -> Result<Vec<T>> {
        rows.iter().filter_map(|row| row.read().transpose()).collect()
    }

    /// The user whom its partition is for, if it is of a kind that has one.
    pub fn owner(&self) -> Option<UserId> {
        keys::owner_of(&self.key.pk)?.parse().ok()
    }

    pub fn alias(&self) -> Result<Option<ImportedAlias>> {
        let hash = keys::owner_of(&self.key.pk).and_then(item::from_text);
        Ok(self
            .read::<Binding>()?
            .zip(hash)
            .map(|(binding, hash)| ImportedAlias { hash, post: binding.post_id }))
    }

    /// How the fact wants to be counted, if it is of a kind that is.
    pub(crate) fn claim(&self) -> Result<Option<Claim>> {
        let counted = [
            self.read::<Post>()?.map(|it| (it.content.is_published(), Subject::Post(it.head))),
            self.read::<Comment>()?
                .map(|it| (it.content.is_published(), Subject::Comment(it.head))),
            self.read::<Like>()?.map(|it| (it.active, Subject::Like(it.head))),
            self.read::<Tie>()?
                .and_then(|it| Some((it.following, Subject::Follow(it.into_follow()?)))),
            self.read::<Grant>()?.map(|it| (it.active, Subject::Grant(it.head))),
        ];
        let Some((active, subject)) = counted.into_iter().flatten().next() else { return Ok(None) };
        let Envelope { version, stamp } = item::decode("fact", self.item.clone())?;
        Ok(Some(Claim { subject, version, active, at: stamp.changed_at }))
    }
}

impl Store {
    /// Up to `limit` rows and one megabyte, read strongly.
    pub async fn scan(
        &self,
        after: Option<ScanPlace>,
        limit: u16,
    ) -> Result<Slice<Row, ScanPlace>> {
        let ScanPlace(table, after) = after.unwrap_or(ScanPlace(Table::Facts, None));
        let start = after.map(|(pk, sk)| Key { table, pk, sk }.attributes());
        let scan = self.client.scan().table_name(self.table_name(table)).consistent_read(true);
        let output = scan.limit(limit.into()).set_exclusive_start_key(start).send().boxed().await?;

        let key_of = |item: &Item| Key::of(table, item).ok_or(StoreError::Malformed("row"));
        let place_of = |key: Key| ScanPlace(table, Some((key.pk, key.sk)));
        let next_table =
            TABLES.into_iter().find(|next| *next > table).map(|next| ScanPlace(next, None));
        let resume_after = output
            .last_evaluated_key
            .as_ref()
            .map(key_of)
            .transpose()?
            .map(place_of)
            .or(next_table);
        let entries = output.items.unwrap_or_default().into_iter().map(|item| {
            key_of(&item)
                .map(|key| Entry { position: place_of(key.clone()), value: Row { key, item } })
        });
        Ok(Slice { entries: entries.collect::<Result<_>>()?, resume_after })
    }
}
