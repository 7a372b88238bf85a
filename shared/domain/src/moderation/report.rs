use serde::{Deserialize, Serialize};

use crate::{Category, ItemId, UserId};

/// A reader's request that moderators look at a post, a comment or a name.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub item: ItemId,
    /// Reports that a moderator has dismissed belong to an earlier round.
    pub round: u32,
    pub user: UserId,
    pub category: Category,
    pub note: Option<String>,
    /// Whether its author was an established member, whose reports count towards hiding an item.
    #[serde(default)]
    pub is_established: bool,
}
