//! Jobs that go over a whole site or a whole account: backup, erasure and verification.

mod backup;
mod erasure;
mod scan;
mod seed;
mod verify;

pub use self::{scan::*, seed::*, verify::*};
