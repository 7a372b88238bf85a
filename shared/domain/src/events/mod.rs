//! Events: which change of a fact causes which event, and how webhooks pass events on.

mod derivation;
mod event;
mod webhook;

pub use self::{derivation::*, event::*, webhook::*};
