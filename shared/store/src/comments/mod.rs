//! Comments, their lists, and the hot order of each thread.

mod hot_lists;
mod lists;
mod records;
pub(crate) mod thread_rankings;
pub(crate) mod tombstones;

pub use self::{hot_lists::*, lists::*, thread_rankings::*};
