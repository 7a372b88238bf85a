//! The `teahouse` command: the local stack, tokens and importers.

pub mod cli;
mod client;
mod demo;
mod functions;
mod import;
pub mod local;
pub mod openapi;
