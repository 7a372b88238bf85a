//! Users: their accounts, their follows, mutes and blocks, and their erasure.

mod account;
mod byline;
mod erasure;
mod tie;

pub use self::byline::*;
pub use self::{account::*, erasure::*, tie::*};
