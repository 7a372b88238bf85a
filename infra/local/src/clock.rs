//! The clock that `PUT /_local/clock` sets. It runs on from there, across restarts too.

use std::sync::{
    Arc,
    atomic::{AtomicI64, Ordering},
};

use anyhow::Result;
use jiff::Timestamp;
use teahouse_runtime::Clock;
use tokio::sync::{RwLock, RwLockReadGuard};

use super::data::DataFolder;

/// Where watched functions read the shift.
pub const CLOCK_FILE: &str = "clock";

pub struct LocalClock {
    shift: Arc<AtomicI64>,
    /// Functions rely on no time passing in one invocation beyond its timeout.
    steady: RwLock<()>,
}

impl LocalClock {
    pub fn restore(data: &DataFolder) -> Result<Self> {
        let shift = data.read(|state| state.clock_shift_micros);
        data.replace(CLOCK_FILE, shift.to_string())?;
        Ok(Self { shift: Arc::new(shift.into()), steady: RwLock::default() })
    }

    pub fn reader(&self) -> Clock {
        Clock::Shifted(self.shift.clone())
    }

    pub fn now(&self) -> Timestamp {
        self.reader().now()
    }

    pub async fn lock_offset(&self) -> RwLockReadGuard<'_, ()> {
        self.steady.read().await
    }

    /// Waits for running invocations to end, and does `meanwhile` before any other begins.
    pub async fn set(
        &self,
        now: Timestamp,
        data: &DataFolder,
        meanwhile: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let _exclusive = self.steady.write().await;
        meanwhile()?;
        let shift = now.as_microsecond() - Timestamp::now().as_microsecond();
        data.update(|state| state.clock_shift_micros = shift)?;
        self.shift.store(shift, Ordering::SeqCst);
        data.replace(CLOCK_FILE, shift.to_string())
    }
}
