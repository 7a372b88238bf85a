//! `--faults` injects what AWS may do and the embedded services never would. This file has the
//! faults of messages and handlers, and `calls` has those of SDK calls.

mod calls;

use std::{collections::BTreeSet, time::Duration};

use fastrand::Rng;
use parking_lot::Mutex;

use super::{
    Options,
    meter::Meter,
    wiring::{Trigger, Wiring},
};

const OFTEN: u32 = 6;
const RARELY: u32 = 50;
const LONGEST_DELAY_MS: u64 = 400;
const LONGEST_LIFE_MS: f64 = 500.0;

pub struct Faults {
    dice: Option<Mutex<Rng>>,
    meter: Meter,
    /// Functions whose SDK always gets through on a retry, so that their clients see no 503.
    shielded: BTreeSet<String>,
    /// Functions, once for each invocation of theirs that must not be made to fail.
    spared: Mutex<Vec<String>>,
}

pub struct FaultExemption<'a> {
    faults: &'a Faults,
    function: &'a str,
}

impl Drop for FaultExemption<'_> {
    fn drop(&mut self) {
        let mut spared = self.faults.spared.lock();
        if let Some(place) = spared.iter().position(|it| it == self.function) {
            spared.swap_remove(place);
        }
    }
}

impl Faults {
    pub fn new(options: &Options, wiring: &Wiring, meter: Meter) -> Self {
        let shielded = wiring
            .triggers()
            .filter(|(_, it)| matches!(it, Trigger::Route(_)) && !options.fail_requests);
        Self {
            dice: options.faults.map(|seed| Mutex::new(Rng::with_seed(seed))),
            meter,
            shielded: shielded.map(|(function, _)| function.to_owned()).collect(),
            spared: Mutex::default(),
        }
    }

    fn roll<T>(&self, odds: u32, fault: impl FnOnce(&mut Rng) -> T) -> Option<T> {
        let mut dice = self.dice.as_ref()?.lock();
        (dice.u32(..odds) == 0).then(|| fault(&mut dice))
    }

    fn count(&self, kind: &'static str) {
        self.meter.record(|usage| {
            usage.faults_injected += 1;
            *usage.faults_by_kind.entry(kind).or_default() += 1;
        });
    }

    fn one_in<T>(
        &self,
        odds: u32,
        kind: &'static str,
        fault: impl FnOnce(&mut Rng) -> T,
    ) -> Option<T> {
        self.roll(odds, fault).inspect(|_| self.count(kind))
    }

    /// Exempts a message's last attempt, so that injected faults alone never make a dead letter.
    pub fn spare<'a>(&'a self, function: &'a str) -> FaultExemption<'a> {
        self.spared.lock().push(function.to_owned());
        FaultExemption { faults: self, function }
    }

    /// Whether to deliver again what has been handled.
    pub fn repeat(&self) -> bool {
        self.one_in(OFTEN, "duplicate", |_| ()).is_some()
    }

    /// How long to hold a message back, while later ones overtake it.
    pub fn delay(&self) -> Option<Duration> {
        self.one_in(OFTEN, "late", |dice| Duration::from_millis(dice.u64(..LONGEST_DELAY_MS)))
    }

    pub fn reorder<T>(&self, batch: &mut [T]) {
        if batch.len() > 1 {
            self.one_in(OFTEN, "reordered", |dice| dice.shuffle(batch));
        }
    }

    /// Runs a handler, or kills it partway and returns `None`. The time of death is uniform on a
    /// logarithmic scale, so that both short and long invocations are cut at all their stages.
    pub async fn unless_killed<T>(
        &self,
        function: &str,
        invocation: impl Future<Output = T>,
    ) -> Option<T> {
        let lifetime = self.roll(OFTEN, |dice| {
            Duration::from_secs_f64(LONGEST_LIFE_MS.powf(dice.f64()) / 1_000.0)
        });
        let Some(lifetime) = lifetime.filter(|_| !self.shielded.contains(function)) else {
            return Some(invocation.await);
        };
        tokio::time::timeout(lifetime, invocation)
            .await
            .inspect_err(|_| self.count("killed handler"))
            .ok()
    }
}
