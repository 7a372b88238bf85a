//! Posts, sections, the names of articles, and the cards that feeds read.

mod articles;
mod cards;
mod records;
mod shares;
