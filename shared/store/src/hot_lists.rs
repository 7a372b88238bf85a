//! Hot lists: immutable snapshots behind a head.
//!
//! A ranking first claims a version, then reads its configuration and posts, stores its snapshot
//! and points the head at it. Both writes give way to a higher version, so of two rankings at once
//! the one that read the newer configuration wins. Snapshots share a ring of keys: each is written
//! once, and none has to expire or be deleted.

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use teahouse_domain::{
    ids::{ID_BYTES, PostId, SectionId},
    ranking::{Arm, Cadence, Contender, Listed, Scope, Trial},
    time::{days, shifted},
};

use crate::{
    Listing, Order, Record, Result, Store,
    edit::Edit,
    facts::record,
    item::{self, number, string},
    keys::{self, EXPIRES_AT, Key, Table},
    listing::whole,
};

const SNAPSHOT: &str = "hot_list";
/// Over five hours of a busy section's rankings.
const RING: u64 = 64;
const PUBLISHED_VERSION: &str = "published_version";
const DUE_AT: &str = "due_at";

#[derive(Debug, Clone, Deserialize)]
pub struct ListHead {
    pub scope: Scope,
    /// The highest version that a ranking has claimed.
    pub claimed: u64,
    /// Of the current snapshots; 0 before the first.
    #[serde(default)]
    pub published_version: u64,
    pub published: Option<Publication>,
    pub due_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Publication {
    pub ranked_at: Timestamp,
    pub cadence: Cadence,
    /// When a scheduled version takes effect or an experiment ends.
    pub changes_at: Option<Timestamp>,
    /// Each of its variants has a snapshot of the same version.
    pub trial: Option<Trial>,
    /// For the home list: the sections whose lists score most.
    pub liveliest: Vec<SectionId>,
}

record!(ListHead, "hot_list_head", |scope: Scope| keys::hot_list_heads().key(scope));

impl ListHead {
    pub fn ranked_at(&self) -> Option<Timestamp> {
        self.published.as_ref().map(|it| it.ranked_at)
    }

    pub fn trial(&self) -> Option<&Trial> {
        self.published.as_ref()?.trial.as_ref()
    }

    /// A list from the future is due too: the local clock can be put back.
    pub fn is_due(&self, now: Timestamp) -> bool {
        self.due_at <= now || self.ranked_at() > Some(shifted(now, SignedDuration::from_mins(1)))
    }

    pub fn overdue(&self, now: Timestamp) -> SignedDuration {
        now.duration_since(self.due_at).max(SignedDuration::ZERO)
    }
}

impl Listing<ListHead> {
    pub fn hot_list_heads() -> Self {
        Self::new(keys::hot_list_heads(), Order::Ascending, whole).strongly()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct SnapshotId {
    pub scope: Scope,
    pub arm: Option<Arm>,
    pub version: u64,
}

impl SnapshotId {
    fn key(&self) -> Key {
        keys::hot_list(&self.scope, self.arm.as_ref(), self.version % RING)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub version: u64,
    pub ranked_at: Timestamp,
    /// Lets the home list bring sections that were ranked at different times to one.
    pub decay_base: f64,
    #[serde(with = "teahouse_domain::packed")]
    entries: Vec<Entry>,
}

/// 27 bytes, or at most 35.
#[derive(Debug, Clone, Serialize, Deserialize)]
struct Entry {
    id: [u8; ID_BYTES],
    age_micros: i64,
    score: f64,
    standing: Standing,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
enum Standing {
    Older,
    NewAboveFloor,
    NewUnnoticed,
    NewBelowFloor { earned: f64 },
}

impl Snapshot {
    pub fn new<D>(version: u64, ranked_at: Timestamp, decay_base: f64, list: &[Listed<D>]) -> Self {
        let entries = list.iter().map(|Listed { post, .. }| Entry {
            id: post.id.0,
            age_micros: ranked_at.as_microsecond() - post.created_at.as_microsecond(),
            score: post.score,
            standing: match post.earned {
                _ if !post.is_new => Standing::Older,
                0.0 => Standing::NewUnnoticed,
                earned if earned < post.score => Standing::NewBelowFloor { earned },
                _ => Standing::NewAboveFloor,
            },
        });
        Self { version, ranked_at, decay_base, entries: entries.collect() }
    }

    /// In the list's order.
    pub fn posts(&self) -> impl Iterator<Item = Contender> {
        self.entries.iter().map(|entry| Contender {
            id: PostId(entry.id),
            created_at: shifted(self.ranked_at, SignedDuration::from_micros(-entry.age_micros)),
            score: entry.score,
            earned: match entry.standing {
                Standing::Older | Standing::NewAboveFloor => entry.score,
                Standing::NewUnnoticed => 0.0,
                Standing::NewBelowFloor { earned } => earned,
            },
            is_new: !matches!(entry.standing, Standing::Older),
            detail: (),
        })
    }
}

impl Store {
    /// The head, with the caller's version in `claimed`.
    pub async fn claim_hot_list(&self, scope: &Scope, now: Timestamp) -> Result<ListHead> {
        // A repeated addition only skips a version.
        let claim = Edit::of(ListHead::TYPE)
            .set("scope", string(scope))
            .set_if_absent(DUE_AT, string(now))
            .add("claimed", 1);
        item::decode(ListHead::TYPE, self.apply_and_read(&ListHead::key(scope), claim).await?)
    }

    /// A variant's snapshot also expires, in case a slow ranking stores it after its removal.
    pub async fn put_snapshot(
        &self,
        scope: &Scope,
        variant: Option<(Arm, &Trial)>,
        snapshot: &Snapshot,
    ) -> Result<()> {
        let (arm, trial) = variant.unzip();
        let key = SnapshotId { scope: scope.clone(), arm, version: snapshot.version }.key();
        let mut item = item::encode(&key, SNAPSHOT, snapshot)?;
        let expiry = trial.map(|trial| shifted(trial.ends_at, days(1)).as_second());
        item.extend(expiry.map(|second| (EXPIRES_AT.to_owned(), number(second))));
        self.put_if_newer(&key, snapshot.version, item).await
    }

    pub async fn publish_hot_list(
        &self,
        claim: &ListHead,
        publication: &Publication,
        due_at: Timestamp,
    ) -> Result<()> {
        let edit = Edit::of(ListHead::TYPE)
            .if_below(PUBLISHED_VERSION, claim.claimed)
            .set(PUBLISHED_VERSION, number(claim.claimed))
            .set("published", item::attribute(ListHead::TYPE, publication)?)
            .set(DUE_AT, string(due_at));
        self.apply(&ListHead::key(&claim.scope), edit).await.map(drop)
    }

    pub async fn remove_variant_lists(&self, scope: &Scope, trial: &Trial) -> Result<()> {
        for arm in trial.arms() {
            let ring = (0..RING).map(|slot| keys::hot_list(scope, Some(&arm), slot));
            self.write_items(Table::Views, Vec::new(), ring.collect()).await?;
        }
        Ok(())
    }

    /// The snapshot, or a later one that has taken its key. `None` once it has been removed.
    pub async fn snapshot(&self, id: &SnapshotId) -> Result<Option<Snapshot>> {
        self.get_at_least(&id.key(), SNAPSHOT, id.version).await
    }
}
