//! What operators do with a whole site: adjust its controls, import, export and back up.

mod backup;
mod controls;
mod import;

pub use self::{backup::*, controls::*, import::*};
