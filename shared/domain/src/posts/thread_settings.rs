//! What moderators can set for the comments under one post.

use jiff::SignedDuration;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{CommentId, Invalid, Policy, Rate, check_length, ensure_field};

const MAX_PINS: usize = 5;

const MAX_SLOW_MODE_SECONDS: u32 = 86_400;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct ThreadSettings {
    /// Only moderators and the host app may comment or edit.
    pub locked: bool,
    /// How long each user waits between comments here; 0 for no wait.
    pub slow_mode_seconds: u32,
    /// Top-level comments that stand first, in this order.
    pub pinned: Vec<CommentId>,
    /// Which comments are reviewed first. Left out, it goes by the section and the site.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<Policy>,
}

impl ThreadSettings {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }

    pub fn slow_mode(&self) -> Option<Rate> {
        let interval = SignedDuration::from_secs(self.slow_mode_seconds.into());
        interval.is_positive().then_some(Rate { burst: 1, interval })
    }

    pub fn check(&self) -> Result<(), Invalid> {
        ensure_field!(
            self.slow_mode_seconds <= MAX_SLOW_MODE_SECONDS,
            "slow_mode_seconds: must be at most {MAX_SLOW_MODE_SECONDS}"
        );
        check_length("invalid_field", "pinned", self.pinned.len(), MAX_PINS)?;
        let distinct = std::collections::HashSet::<_>::from_iter(&self.pinned);
        ensure_field!(distinct.len() == self.pinned.len(), "pinned: names a comment twice");
        Ok(())
    }
}
