//! Accounts, visits, and the follows, mutes and blocks between users.

mod accounts;
mod ties;

pub use self::ties::*;
