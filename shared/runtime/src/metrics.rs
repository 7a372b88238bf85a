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
    pub(crate) is_detailed: bool,
}

impl Metrics {
    /// Reports a metric that only the dashboard uses. Each one is billed, so without it none is.
    pub fn put_detailed(&self, name: &str, value: f64, unit: &str) {
        if self.is_detailed {
            self.put(name, value, unit);
        }
    }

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
