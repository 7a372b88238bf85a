//! Posts, sections, the names of articles, and the cards that lists read.

mod articles;
pub(crate) mod cards;
mod records;
mod shares;

pub use self::cards::PostRow;
