//! The commands that learn from data: `teahouse model` and `teahouse ranking`.

pub mod model;
pub mod ranking;
