//! A copy of the tables that runs up to a second behind, for the stale reads of `--faults`.

use std::{
    collections::VecDeque,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::Result;
use dynoxide::{Database, actions::delete_item::DeleteItemRequest, types::Item};

const LONGEST_LAG: Duration = Duration::from_secs(1);

/// The item at a key after a write.
pub struct Change {
    pub table: String,
    pub key: Item,
    pub item: Option<Item>,
}

pub struct Replica {
    database: Database,
    pending: VecDeque<(Instant, Change)>,
}

impl Replica {
    pub fn copy_of(original: &Path) -> Result<Self> {
        let path = original.with_extension("replica");
        for suffix in ["replica", "replica-wal", "replica-shm"] {
            std::fs::File::create(original.with_extension(suffix))?;
        }
        rusqlite::Connection::open(original)?.execute("VACUUM INTO ?", [path.to_string_lossy()])?;
        Ok(Self { database: super::open(&path)?, pending: VecDeque::new() })
    }

    pub fn follow(&mut self, changes: impl Iterator<Item = Change>) -> Result<()> {
        self.pending.extend(changes.map(|change| (Instant::now(), change)));
        self.behind_by(LONGEST_LAG).map(drop)
    }

    /// The tables as of `lag` ago. The replica never goes back, so it may be fresher than that.
    pub fn behind_by(&mut self, lag: Duration) -> Result<&Database> {
        while let Some((_, change)) = self.pending.pop_front_if(|(at, _)| at.elapsed() >= lag) {
            let Change { table: table_name, key, item } = change;
            match item {
                Some(item) => {
                    self.database.import_items(&table_name, vec![item], Default::default())?;
                }
                None => {
                    let request = DeleteItemRequest { table_name, key, ..Default::default() };
                    self.database.delete_item(request)?;
                }
            }
        }
        Ok(&self.database)
    }
}
