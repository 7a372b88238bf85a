//! The IDs that a site's users, posts and comments get here.

use std::str::FromStr;

use anyhow::{Result, ensure};
use teahouse_domain::ids::{ExternalId, UserId};

use super::rows::Author;

/// With the longest site name, this many characters of any script still fit in a user ID.
const GUEST_NAME_CHARACTERS: usize = 22;
const MAX_NAME_BYTES: usize = 32;

/// Every site numbers its rows from 1, so IDs begin with a name for the site.
#[derive(Clone)]
pub struct Site(String);

impl FromStr for Site {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        ensure!(
            plain && (1..=MAX_NAME_BYTES).contains(&name.len()),
            "use 1 to {MAX_NAME_BYTES} of a-z, 0-9, `-`, `_` and `.`"
        );
        Ok(Self(name.to_owned()))
    }
}

impl Site {
    pub fn user(&self, author: &Author) -> Result<UserId> {
        let own_part = match author {
            Author::Member(id) => id.to_string(),
            Author::Guest(name) => {
                let name =
                    name.iter().flat_map(|name| name.chars()).filter(|c| c.is_alphanumeric());
                format!("guest:{}", name.take(GUEST_NAME_CHARACTERS).collect::<String>())
            }
        };
        Ok(format!("{}:{own_part}", self.0).parse()?)
    }

    /// A dump does not say who voted, so each vote has a voter of its own.
    pub fn voter(&self, vote: u64) -> Result<UserId> {
        Ok(format!("{}:voter:{vote}", self.0).parse()?)
    }

    /// A question or an answer.
    pub fn post(&self, id: u64) -> Result<ExternalId> {
        Ok(format!("{}:post:{id}", self.0).parse()?)
    }

    pub fn comment(&self, id: u64) -> Result<ExternalId> {
        Ok(format!("{}:comment:{id}", self.0).parse()?)
    }
}
