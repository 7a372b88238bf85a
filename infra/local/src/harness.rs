//! What a benchmark or a test does to a stack from inside its process.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use teahouse_store::operations::Seed;

use super::{
    Stack, endpoint,
    lambda::{Lambda, process_environment},
    meter::Meter,
    scheduler::Work,
};
use crate::functions::Handler;

impl Stack {
    /// Stores rows with no stream records, and so with no events.
    pub async fn preload(&self, seed: Seed) -> Result<()> {
        for (table, items) in [("FactsTable", seed.facts), ("ViewsTable", seed.views)] {
            self.cloud.dynamo.preload(table, serde_json::to_vec(&items)?).await?;
        }
        Ok(())
    }

    /// Makes a DynamoDB call that no role limits and no meter counts.
    pub async fn dynamodb(&self, operation: &str, request: Value) -> Result<Value> {
        Ok(self.cloud.dynamo.execute(self.cloud.dynamo.parse(operation, request)?).await?.outcome?)
    }

    /// Leaves one queue's messages waiting, until this is called with `None`. A drain waits too.
    pub fn hold_queue(&self, queue: Option<&str>) {
        self.cloud.queues.hold(queue);
    }

    /// Makes every invocation of one function fail, until this is called with `None`.
    pub fn break_function(&self, function: Option<&str>) {
        *self.cloud.broken_function.lock() = function.map(str::to_owned);
    }

    /// The variables with which `function` can run in a process of its own.
    pub fn environment_of(&self, function: &str) -> Result<BTreeMap<String, String>> {
        let own = self.cloud.wiring.functions.get(function).context("no such function")?;
        let endpoint = self.url.join(endpoint::PATH)?;
        let mut variables = process_environment(function, endpoint.as_str(), &self.cloud.data);
        variables.extend(own.variables.clone());
        Ok(variables)
    }

    pub fn replace_function(&self, function: &str, handler: Handler) {
        if let Lambda::InProcess(handlers) = &self.cloud.lambda {
            handlers.write().insert(function.to_owned(), handler);
        }
    }

    pub async fn run_schedule(&self, name: &str) -> Result<()> {
        let schedule = self.cloud.schedule_named(name).context("no such schedule")?;
        self.cloud.release_delayed().await?;
        self.cloud.fire(schedule, self.now(), Work::Due).await?;
        self.drain().await
    }

    pub async fn drain(&self) -> Result<()> {
        self.cloud.drain().await?;
        let dead_letters = self.cloud.data.read(|state| state.dead_letters.len());
        ensure!(dead_letters == 0, "{dead_letters} messages were dead-lettered");
        Ok(())
    }

    pub fn now(&self) -> Timestamp {
        self.cloud.clock.now()
    }

    /// Moves the clock on. Unlike `PUT /_local/clock`, it does not scan for expired rows.
    pub async fn skip(&self, time: SignedDuration) -> Result<()> {
        self.cloud
            .clock
            .set(self.now().checked_add(time)?, &self.cloud.data, || self.cloud.dynamo.catch_up())
            .await
    }

    /// How many different metrics have been reported.
    pub fn metrics_reported(&self) -> usize {
        self.cloud.metrics.read().len()
    }

    pub fn meter(&self) -> &Meter {
        &self.cloud.meter
    }
}
