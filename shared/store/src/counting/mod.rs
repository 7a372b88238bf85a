//! The writes of `tally`: markers, counts, list entries, points and notifications.

mod copies;
pub(crate) mod dependent_awards;
mod received;
mod tally;

pub use self::tally::*;
