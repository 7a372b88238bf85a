//! Hot lists of posts: the score, the order, and how operators may change them.

mod activity;
mod approval;
mod config;
mod effect;
mod experiment;
pub mod fit;
mod list;
mod scope;
mod score;
#[cfg(test)]
mod tests;
mod weights;

pub use self::{
    activity::*, approval::*, config::*, effect::*, experiment::*, list::*, scope::*, score::*,
    weights::*,
};
