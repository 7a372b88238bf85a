//! How any row is keyed, read, listed and written, and the rows that all features share.

mod batch;
mod counts;
mod edit;
mod error;
mod facts;
pub(crate) mod item;
pub(crate) mod keys;
mod listing;
mod markers;
mod merge;
mod rate_limits;
mod settings;
mod site_state;

pub use self::site_state::*;
pub use self::{
    batch::*, counts::*, edit::*, error::*, facts::*, listing::*, merge::*, rate_limits::*,
};
pub use self::{item::Record, keys::Position};
pub(crate) use self::{item::*, markers::*};
