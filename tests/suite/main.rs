//! One test binary, because each would link the whole workspace again.

mod attachments;
mod bad_input;
mod bench;
mod blocks;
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
mod ranking;
mod runner;
mod samples;
mod shares;
mod social;
mod support;
mod template;
mod timeline_budgets;
mod timeline_histories;
mod timeline_polls;
mod timelines;
