//! Timelines: who gets an author's posts, and the inboxes and outboxes that hold them.

mod followers;
mod inboxes;

pub use self::{followers::*, inboxes::*};
