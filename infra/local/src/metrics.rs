//! Keeps the latest line of each metric, in place of CloudWatch.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use serde_json::Value;
use teahouse_runtime::MetricSink;

#[derive(Clone, Default)]
pub struct LatestMetrics(Arc<Mutex<BTreeMap<String, Value>>>);

impl LatestMetrics {
    pub fn sink(&self) -> MetricSink {
        let latest = self.clone();
        Arc::new(move |line: Value| {
            let name = line.pointer("/_aws/CloudWatchMetrics/0/Metrics/0/Name");
            let name = name.and_then(Value::as_str).unwrap_or_default().to_owned();
            latest.0.lock().insert(name, line);
        })
    }

    pub fn read(&self) -> BTreeMap<String, Value> {
        self.0.lock().clone()
    }
}
