//! One test binary, because each would link the whole workspace again.

mod bad_input;
mod budgets;
mod comments;
mod exactness;
mod feeds;
mod idempotency;
mod identity;
mod import;
mod points;
mod posts;
mod process;
mod properties;
mod runner;
mod samples;
mod social;
mod support;
mod template;
mod timelines;
