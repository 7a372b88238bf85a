//! Accounts, visits, and the follows, mutes and blocks between users.

mod accounts;
pub(crate) mod exclusions;
mod ties;

pub use self::exclusions::Exclusions;
pub use self::ties::*;
