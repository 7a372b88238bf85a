//! Features that use a sentence encoder: topics, interests and a reader's personal order.

mod encoder;
pub mod for_you;
mod interests;
mod jobs;
#[cfg(test)]
mod tests;
mod topics;
mod vector;

pub use self::{encoder::*, interests::*, jobs::*, topics::*, vector::*};
