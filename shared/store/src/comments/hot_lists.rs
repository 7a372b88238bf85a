//! Hot lists of comments: immutable snapshots in a ring of keys, and a pointer to the current one.
//! Neither write replaces a higher version.

use serde::{Deserialize, Serialize};
use teahouse_domain::comments::{CommentList, RankedComments};

use super::ListHeader;
use crate::{Edit, Result, Store, item, keys, number};

const SNAPSHOT: &str = "hot_comments";
const HOT_VERSION: &str = "hot_version";
/// The ring holds over an hour of a busy thread's rankings.
const RING: u64 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HotPointer {
    pub version: u64,
    /// How many comments are scored, so that a page knows in advance whether it needs others.
    pub scored: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HotComments {
    pub version: u64,
    #[serde(with = "teahouse_domain::packed")]
    #[serde(rename = "standings")]
    pub ranked: RankedComments,
}

impl HotComments {
    pub fn pointer(&self) -> HotPointer {
        HotPointer { version: self.version, scored: self.ranked.scored().len() }
    }
}

impl Store {
    /// Reads the snapshot, or the later one that has replaced it in the ring.
    pub async fn hot_comments(
        &self,
        list: &CommentList,
        version: u64,
    ) -> Result<Option<HotComments>> {
        self.get_at_least(&keys::hot_comments(list, version % RING), SNAPSHOT, version).await
    }

    pub async fn publish_hot_comments(&self, list: &CommentList, hot: &HotComments) -> Result<()> {
        let key = keys::hot_comments(list, hot.version % RING);
        self.put_if_newer(&key, hot.version, item::encode(&key, SNAPSHOT, hot)?).await?;
        let head = ListHeader::of(list);
        let point = Edit::of(head.kind)
            .if_below(HOT_VERSION, hot.version)
            .set(HOT_VERSION, number(hot.version))
            .set("hot", item::attribute(SNAPSHOT, &hot.pointer())?);
        self.apply(&head.key, point).await.map(drop)
    }
}
