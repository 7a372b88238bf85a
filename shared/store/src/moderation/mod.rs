//! Moderation: the review queue, reports, and changes to moderated items.

mod companions;
mod copies;
mod recent;

use std::collections::HashMap;

use futures::future::try_join_all;
use teahouse_domain::{
    account::Account,
    comment::Comment,
    content::Status,
    ids::{TraceId, UserId},
    moderation::{Act, AuditEntry, AuthorNotice, Complaint, Effect, Item, ItemId, Rescan, Sample},
    post::Post,
    time::Day,
};

pub use self::companions::Companion;
use crate::{
    Fact, Listing, Merge, Order, Position, Read, Result, Slice, Slot, Stamp, Store, StoreError,
    Wanted,
    facts::record,
    keys::{self, REVIEW_SHARDS},
    listing::{timed_id, whole},
};

const SAMPLE_KEPT_DAYS: i64 = 30;

record!(Complaint, "report", |(item, round, user): (ItemId, u32, UserId)| keys::complaints(
    item, *round
)
.key(user));
record!(Rescan, "rescan", |id: TraceId| keys::rescan(id));
record!(Sample, "sample", |day: Day| keys::sample(*day));

impl Fact for Complaint {
    fn listed(&self) -> Option<(String, Position)> {
        Some((
            keys::complaints_by(&self.user).pk,
            Position(format!("{}#{}", self.round, self.item)),
        ))
    }
}

impl Fact for Rescan {}

impl Fact for Sample {
    fn kept_days(&self) -> Option<i64> {
        Some(SAMPLE_KEPT_DAYS)
    }
}

impl Listing<(u32, ItemId)> {
    /// Each with its round.
    pub fn reported_by(user: &UserId) -> Self {
        let decode = |position: &Position, _| {
            Ok(position
                .0
                .split_once('#')
                .and_then(|(round, item)| round.parse().ok().zip(item.parse().ok())))
        };
        Self::new(keys::complaints_by(user), Order::Ascending, decode)
    }
}

impl Listing<Complaint> {
    pub fn complaints(item: &ItemId, round: u32) -> Self {
        Self::new(keys::complaints(item, round), Order::Ascending, whole).strongly()
    }
}

/// A moderated item as it was read.
pub enum ItemSlot {
    Post(Slot<Post>),
    Comment(Slot<Comment>),
    Name(Slot<Account>),
}

trait Moderated: Fact {
    fn into_item(self) -> Item;
    fn from_item(item: Item) -> Option<Self>;
}

macro_rules! moderated {
    ($fact:ty, $variant:ident) => {
        impl Moderated for $fact {
            fn into_item(self) -> Item {
                Item::$variant(self.into())
            }

            fn from_item(item: Item) -> Option<Self> {
                if let Item::$variant(fact) = item { Some(*fact) } else { None }
            }
        }
    };
}

moderated!(Post, Post);
moderated!(Comment, Comment);
moderated!(Account, Name);

impl ItemSlot {
    pub fn item(&self) -> Option<Item> {
        match self {
            Self::Post(slot) => slot.fact().cloned().map(Post::into_item),
            Self::Comment(slot) => slot.fact().cloned().map(Comment::into_item),
            Self::Name(slot) => slot.fact().cloned().map(Account::into_item),
        }
    }
}

impl Store {
    pub async fn load_item(&self, id: &ItemId) -> Result<ItemSlot> {
        Ok(match id {
            ItemId::Post(id) => ItemSlot::Post(self.load(id).await?),
            ItemId::Comment(id) => ItemSlot::Comment(self.load(id).await?),
            ItemId::Name(user) => ItemSlot::Name(self.load(user).await?),
        })
    }

    pub async fn items(&self, ids: &[ItemId], read: Read) -> Result<HashMap<ItemId, Item>> {
        let wanted = ids.iter().fold(Wanted::default(), |wanted, id| match id {
            ItemId::Post(id) => wanted.and::<Post>(id),
            ItemId::Comment(id) => wanted.and::<Comment>(id),
            ItemId::Name(user) => wanted.and::<Account>(user),
        });
        let (mut found, mut items) = (self.fetch(wanted, read).await?, HashMap::new());
        for id in ids {
            let item = match id {
                ItemId::Post(id) => found.take(id)?.map(Post::into_item),
                ItemId::Comment(id) => found.take(id)?.map(Comment::into_item),
                ItemId::Name(user) => found.take(user)?.map(Account::into_item),
            };
            items.extend(item.map(|item| (id.clone(), item)));
        }
        Ok(items)
    }

    /// Without those that an erasure is about to remove.
    pub async fn unerased_items(
        &self,
        ids: &[ItemId],
        read: Read,
    ) -> Result<HashMap<ItemId, Item>> {
        let mut items = self.items(ids, read).await?;
        let authors = Vec::from_iter(items.values().map(Item::owner));
        let accounts = self.get_many::<Account>(&authors, Read::Eventual).await?;
        items.retain(|_, item| !accounts.get(&item.owner()).is_some_and(Account::is_being_erased));
        Ok(items)
    }

    /// If `act` changes the item, `audit` and any word to the author are stored with it.
    pub async fn moderate(
        &self,
        slot: ItemSlot,
        act: &Act,
        audit: Option<AuditEntry>,
        stamp: &Stamp,
    ) -> Result<Effect> {
        let moderating = self.change_item(slot, stamp, |item| {
            let before = item.clone();
            let effect = item.undergo(act, stamp.changed_at);
            let notice = AuthorNotice::of_change(&before, item).map(Companion::Notice);
            (audit.clone().map(Companion::Audit).into_iter().chain(notice).collect(), effect)
        });
        Ok(moderating.await?.unwrap_or(Effect::NotFound))
    }

    /// Applies an idempotent `change`, which gives the rows to store with it and a result of its
    /// own. `None` if there is no such item.
    async fn change_item<R>(
        &self,
        slot: ItemSlot,
        stamp: &Stamp,
        change: impl Fn(&mut Item) -> (Vec<Companion>, R),
    ) -> Result<Option<R>> {
        match slot {
            ItemSlot::Comment(slot) => Ok(self.change_fact(slot, stamp, change).await?.1),
            ItemSlot::Name(slot) => Ok(self.change_fact(slot, stamp, change).await?.1),
            ItemSlot::Post(slot) => {
                let was_published = slot.fact().is_some_and(|post| post.content.is_published());
                let (post, result) = self.change_fact(slot, stamp, change).await?;
                // `tally` does this too, but a removal must not wait behind its queue.
                let is_removed = |post: &Post| match post.content.status() {
                    Status::Published => false,
                    Status::Deleted => true,
                    Status::Pending | Status::Held | Status::Rejected => was_published,
                };
                if let Some(post) = post.filter(|it| is_removed(it) && it.head.section.is_some()) {
                    self.refresh_card(post.head.id).await?;
                }
                Ok(result)
            }
        }
    }

    async fn change_fact<F: Moderated, R>(
        &self,
        slot: Slot<F>,
        stamp: &Stamp,
        change: impl Fn(&mut Item) -> (Vec<Companion>, R),
    ) -> Result<(Option<F>, Option<R>)> {
        let changing = self.revise_with(slot, stamp, |fact| {
            let Some(mut item) = fact.map(F::into_item) else {
                return Ok((None, Vec::new(), None));
            };
            let (companions, result) = change(&mut item);
            Ok::<_, StoreError>((F::from_item(item), companions, Some(result)))
        });
        changing.await
    }

    /// Oldest first. An entry may be a second behind its item.
    pub async fn review_queue(
        &self,
        after: Option<&Position>,
        limit: usize,
    ) -> Result<Slice<ItemId>> {
        let partitions = (0..REVIEW_SHARDS)
            .map(keys::comments_in_review)
            .chain([keys::posts_in_review(), keys::names_in_review()]);
        let mut queries = Vec::new();
        for partition in partitions {
            let listing = Listing::new(partition, Order::Ascending, timed_id);
            queries.push(async move { self.list(&listing, after, limit).await });
        }
        Ok(Merge::of(Order::Ascending, limit, try_join_all(queries).await?))
    }
}
