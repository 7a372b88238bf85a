//! The `teahouse` command: the local stack, tokens, import and export, checks and benchmarks.

mod bench;
pub mod cli;
mod client;
mod demo;
mod doctor;
mod estimate;
mod export;
mod functions;
mod import;
mod input;
pub mod local;
mod moderation;
pub mod openapi;
mod output;
mod ranking;
mod redrive;
mod settings;
mod verify;
