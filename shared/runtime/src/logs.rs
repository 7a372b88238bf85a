//! JSON logs. They hold trace IDs and route templates, never tokens or user text.

use teahouse_domain::TraceId;
use tracing_subscriber::{EnvFilter, fmt::MakeWriter};

/// Logs at `level`, or as `RUST_LOG` says.
pub fn init<W: for<'a> MakeWriter<'a> + Send + Sync + 'static>(level: &str, writer: W) {
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(level));
    let format = tracing_subscriber::fmt().json().flatten_event(true).with_span_list(false);
    format.with_env_filter(filter).with_writer(writer).init();
}

pub fn new_trace_id() -> TraceId {
    uuid::Uuid::new_v4().as_u128().into()
}
