//! Metrics, as CloudWatch's embedded format: one JSON line on standard output for each.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};

const NAMESPACE: &str = "Teahouse";

/// Takes each line. The local runner keeps them; a deployed function prints them.
pub type MetricSink = Arc<dyn Fn(Value) + Send + Sync>;

#[derive(Clone)]
pub struct Metrics {
    pub(crate) sink: MetricSink,
    pub(crate) stack: String,
}

impl Metrics {
    /// `unit` is one of CloudWatch's, such as `Seconds`.
    pub fn put(&self, name: &str, value: f64, unit: &str) {
        (self.sink)(json!({
            "_aws": {
                "Timestamp": Timestamp::now().as_millisecond(),
                "CloudWatchMetrics": [{
                    "Namespace": NAMESPACE,
                    "Dimensions": [["Stack"]],
                    "Metrics": [{ "Name": name, "Unit": unit }],
                }],
            },
            "Stack": self.stack,
            name: value,
        }));
    }
}
