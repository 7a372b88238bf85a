//! Users: their accounts, their follows, mutes and blocks, and their erasure.

mod account;
mod erasure;
mod tie;

pub use self::{account::*, erasure::*, tie::*};
