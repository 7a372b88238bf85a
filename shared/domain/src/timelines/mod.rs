//! Follow timelines: whose posts are pushed to followers, and what an inbox keeps.

mod delivery;
mod settings;
#[cfg(test)]
mod tests;

pub use self::{delivery::*, settings::*};
