use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use crate::{Invalid, PostId, SectionId, string_schema};

/// The posts that a hot list covers: one section, or the whole site.
#[derive(
    Debug,
    Clone,
    PartialEq,
    Eq,
    Hash,
    SerializeDisplay,
    DeserializeFromStr,
    derive_more::Display
)]
pub enum Scope {
    Section(SectionId),
    /// The home list, and the configuration of sections that have none.
    #[display("{SITE}")]
    Site,
}

/// This cannot collide with a section ID, because those have no `@`.
const SITE: &str = "@site";

impl Scope {
    pub fn section(&self) -> Option<&SectionId> {
        match self {
            Self::Section(id) => Some(id),
            Self::Site => None,
        }
    }
}

impl FromStr for Scope {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text == SITE { Ok(Self::Site) } else { text.parse().map(Self::Section) }
    }
}

string_schema!(Scope);

pub const MAX_PINS: usize = 5;

/// The posts that are pinned above the home list. A section stores its own pins.
#[derive(Debug, Clone, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct HomePins {
    pub pinned: Vec<PostId>,
}
