//! The time that all product logic reads.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering},
    },
};

use jiff::Timestamp;

/// Only `teahouse local --watch` sets this, as its functions run in other processes.
pub const CLOCK_FILE_VARIABLE: &str = "TEAHOUSE_CLOCK_FILE";

#[derive(Debug, Clone)]
pub enum Clock {
    System,
    /// The system's time plus this many microseconds.
    Shifted(Arc<AtomicI64>),
    /// The system's time plus the microseconds written in this file.
    ShiftedByFile(PathBuf),
}

impl Clock {
    /// The time in whole microseconds, which is what keys hold.
    pub fn now(&self) -> Timestamp {
        let shift = match self {
            Self::System => 0,
            Self::Shifted(shift) => shift.load(Ordering::SeqCst),
            Self::ShiftedByFile(path) => {
                std::fs::read_to_string(path).ok().and_then(|text| text.parse().ok()).unwrap_or(0)
            }
        };
        Timestamp::from_microsecond(Timestamp::now().as_microsecond() + shift)
            .unwrap_or(Timestamp::MAX)
    }
}
