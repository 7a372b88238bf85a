//! Turns metered use, and what the template keeps running, into dollars.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use derive_more::{Add, Mul, Sub, Sum};
use serde_json::Value;
use teahouse_local::{Usage, template};

pub const DAYS_IN_MONTH: f64 = 30.0;

/// US dollars, on demand in us-east-1. The meter has the prices of requests.
pub mod price {
    pub const GB_SECOND: f64 = 0.000_016_666_7;
    pub const SECRET_MONTH: f64 = 0.40;
    pub const LOG_GB: f64 = 0.50;
    /// This includes point-in-time recovery.
    pub const STORED_GB_MONTH: f64 = 0.25 + 0.20;
    pub const METRIC_MONTH: f64 = 0.30;
    pub const WATCHED_METRIC_MONTH: f64 = 0.10;
}

/// What a local stack cannot measure.
mod assumed {
    pub const FUNCTION_GB: f64 = 0.25;
    pub const SECONDS_PER_INVOCATION: f64 = 0.010;
    /// This assumes that no calls run concurrently.
    pub const SECONDS_PER_CALL: f64 = 0.005;
    pub const LOG_GB_PER_INVOCATION: f64 = 600e-9;
    pub const LOG_GB_PER_REQUEST: f64 = 200e-9;
    pub const STORED_GB_PER_WRITE_UNIT: f64 = 200e-9;
    /// Lambda keeps five long polls of 20 seconds open.
    pub const POLLS_PER_QUEUE_MINUTE: f64 = 15.0;
}

/// Charges in US dollars.
#[derive(Clone, Copy, Default, Add, Mul, Sub, Sum)]
pub struct Charges {
    pub requests: f64,
    pub function_time: f64,
    pub logs: f64,
    /// The charge for one month.
    pub storage: f64,
}

impl Charges {
    pub fn of(usage: &Usage) -> Self {
        let invocations = f64::from(usage.invocations);
        let requests = f64::from(usage.http_requests);
        let seconds = invocations * assumed::SECONDS_PER_INVOCATION
            + f64::from(usage.dynamodb_calls) * assumed::SECONDS_PER_CALL;
        let log_gb =
            invocations * assumed::LOG_GB_PER_INVOCATION + requests * assumed::LOG_GB_PER_REQUEST;
        Self {
            requests: usage.usd,
            function_time: seconds * assumed::FUNCTION_GB * price::GB_SECOND,
            logs: log_gb * price::LOG_GB,
            storage: usage.write_units * assumed::STORED_GB_PER_WRITE_UNIT * price::STORED_GB_MONTH,
        }
    }

    pub fn total(self) -> f64 {
        self.requests + self.function_time + self.logs + self.storage
    }
}

/// A month's charges that no request causes.
pub struct FixedCharges {
    pub polling: f64,
    pub alarms: f64,
    pub secrets: f64,
    /// The charge if every metric is reported in every hour.
    pub all_metrics: f64,
}

fn count(number: usize) -> Result<f64> {
    Ok(u32::try_from(number)?.into())
}

pub fn metrics(number: usize) -> Result<f64> {
    Ok(count(number)? * price::METRIC_MONTH)
}

/// Every object in the tree that has `field` with a value that `fits`.
fn objects_with<'a>(node: &'a Value, field: &str, fits: fn(&Value) -> bool) -> Vec<&'a Value> {
    let children = node
        .as_array()
        .into_iter()
        .flatten()
        .chain(node.as_object().into_iter().flat_map(|it| it.values()));
    let inner = children.flat_map(|child| objects_with(child, field, fits));
    node.get(field).is_some_and(fits).then_some(node).into_iter().chain(inner).collect()
}

impl FixedCharges {
    pub fn of_the_template() -> Result<Self> {
        let template = template::resolve(
            crate::template()?,
            &[("JwtSecret", ""), ("TimeZone", "UTC")],
            str::to_owned,
        )?;
        let resources = template.get("Resources").context("the template has no resources")?;
        let queues = count(objects_with(resources, "Type", |kind| kind == "SQS").len())?;
        let watched = objects_with(resources, "MetricName", Value::is_string);
        let own = objects_with(resources, "Namespace", |name| name == "Teahouse");
        let own = BTreeSet::from_iter(own.iter().filter_map(|it| it.get("MetricName")?.as_str()));
        let secrets = objects_with(resources, "SecretString", Value::is_string);
        let polls = queues * assumed::POLLS_PER_QUEUE_MINUTE * 60.0 * 24.0 * DAYS_IN_MONTH;
        Ok(Self {
            polling: polls * teahouse_local::price::SQS_REQUESTS / 1e6,
            alarms: count(watched.len())? * price::WATCHED_METRIC_MONTH,
            secrets: count(secrets.len())? * price::SECRET_MONTH,
            all_metrics: metrics(own.len())?,
        })
    }
}
