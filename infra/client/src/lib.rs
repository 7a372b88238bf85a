//! What the commands share: a client for the HTTP API, input files and standard output.

pub mod estimate;
mod http;
pub mod input;
pub mod output;

pub use self::http::*;

/// The default secret of `teahouse local` and `teahouse token`. It is public, so it protects nothing.
pub const DEVELOPMENT_SECRET: &str = "teahouse-local-development-secret";
