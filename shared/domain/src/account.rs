//! Users' profiles and visits.

use serde::{Deserialize, Serialize};

use crate::{Invalid, ids::UserId, text, time::Day};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Account {
    pub id: UserId,
    pub name: Option<String>,
    pub avatar_url: Option<String>,
    /// The day of the last recorded visit.
    pub seen_on: Option<Day>,
}

impl Account {
    pub fn blank(id: UserId) -> Self {
        Self { id, name: None, avatar_url: None, seen_on: None }
    }

    pub fn check(&self) -> Result<(), Invalid> {
        if let Some(name) = &self.name {
            text::NAME.require("name", name)?;
        }
        self.avatar_url.iter().try_for_each(|url| text::check_web_url("avatar_url", url))
    }
}

/// A user made a signed-in request on this day.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Visit {
    pub user: UserId,
    pub day: Day,
}
