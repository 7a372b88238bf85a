//! Comments and replies, the lists that they form, and their hot order.

mod card;
mod comment;
mod hot_order;
mod lists;
#[cfg(test)]
mod tests;

pub use self::card::*;
pub use self::{comment::*, hot_order::*, lists::*};
