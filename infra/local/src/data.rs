//! The data folder, and what the runner stores there besides the tables.
//!
//! Queues are in memory. So a stream's position is saved only once everything up to it has been
//! handled, and a restart replays the rest. That is safe because consumers are idempotent.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, TempDir};

const FORMAT: u32 = 2;
const STATE_FILE: &str = "runner.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    format: u32,
    /// By table, the sequence number of the last record whose effects are all stored.
    pub stream_positions: BTreeMap<String, String>,
    /// Ticks and redriven messages that may be unfinished. No stream would replay them.
    pub unfinished: Vec<StoredMessage>,
    pub dead_letters: Vec<StoredMessage>,
    pub clock_shift_micros: i64,
    /// The time around which the demo's history is laid out.
    pub demo_anchor: Option<Timestamp>,
}

/// A queue's message or a stream's record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StoredMessage {
    pub id: String,
    /// The queue or table.
    pub source: String,
    pub body: String,
}

impl StoredMessage {
    pub fn new(source: &str, body: String) -> Self {
        Self { id: uuid::Uuid::new_v4().to_string(), source: source.to_owned(), body }
    }
}

pub struct DataFolder {
    path: PathBuf,
    state: Mutex<State>,
    _lock: File,
    _temporary: Option<TempDir>,
}

impl DataFolder {
    /// Opens the folder. Without a path, it makes a temporary one that is removed at the end.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let (path, temporary) = match path {
            Some(path) => (std::path::absolute(path)?, None),
            None => {
                let folder = TempDir::with_prefix("teahouse-")?;
                (folder.path().to_owned(), Some(folder))
            }
        };
        let shown = path.display();
        fs::create_dir_all(&path)
            .with_context(|| format!("cannot use {shown} as the data folder"))?;
        let lock =
            File::create(path.join("lock")).with_context(|| format!("cannot write in {shown}"))?;
        lock.try_lock().with_context(|| format!("another `teahouse local` is using {shown}"))?;

        let file = path.join(STATE_FILE);
        let mut state = State { format: FORMAT, ..State::default() };
        if file.exists() {
            let parsed = serde_json::from_slice(&fs::read(&file)?);
            state = parsed.with_context(|| format!("{} is damaged", file.display()))?;
        }
        if state.format > FORMAT {
            bail!("{shown} was written by a newer release of Teahouse");
        }
        let folder = Self { path, state: Mutex::new(state), _lock: lock, _temporary: temporary };
        // An older release would not keep the new rows up to date, so it must refuse the folder.
        folder.update(|state| state.format = FORMAT)?;
        Ok(folder)
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.lock())
    }

    /// Changes the state and saves it. A change that cannot be saved is not made.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> Result<T> {
        let mut state = self.state.lock();
        let mut changed = state.clone();
        let outcome = change(&mut changed);
        if changed != *state {
            self.replace(STATE_FILE, serde_json::to_string_pretty(&changed)?)?;
            *state = changed;
        }
        Ok(outcome)
    }

    /// Replaces a file atomically, so that readers and a restart never see part of it.
    pub fn replace(&self, name: &str, content: impl AsRef<[u8]>) -> Result<()> {
        let mut file = NamedTempFile::new_in(&self.path)?;
        file.write_all(content.as_ref())?;
        file.persist(self.file(name))?;
        Ok(())
    }
}
