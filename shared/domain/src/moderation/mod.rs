//! Moderation: what is screened, what is reported, and the record of what people decided.

mod audit;
mod copies;
mod item;
mod jobs;
mod report;
mod settings;

pub use self::{audit::*, copies::*, item::*, jobs::*, report::*, settings::*};
