//! The vectors of texts, and readers' interests.

mod sketches;
mod vectors;

pub use self::vectors::*;
