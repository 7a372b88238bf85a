//! Hot lists of posts, their configurations, and what readers saw of them.

mod candidates;
mod configs;
mod effect;
mod hot_lists;
mod rounds;

pub use self::{effect::*, hot_lists::*, rounds::*};
