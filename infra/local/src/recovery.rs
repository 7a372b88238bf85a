//! Keeps work from being lost with the process: saves progress, resumes it, and replays dead
//! letters.

use std::{sync::Arc, time::Duration};

use anyhow::Result;

use super::{Cloud, data::StoredMessage, stream_poller};

const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(500);

impl Cloud {
    /// Queues a message that no stream would replay.
    pub async fn send_durably(&self, letter: StoredMessage) -> Result<()> {
        let _guard = self.activity.begin();
        self.data.update(|state| {
            state.dead_letters.retain(|dead| dead.id != letter.id);
            state.unfinished.push(letter.clone());
        })?;
        self.queues.send(&letter.source, letter.body).await
    }

    /// Resumes the work that the last process may have left half done.
    pub async fn resume(&self) -> Result<()> {
        for table in self.wiring.tables.keys() {
            self.streams.notify(table, self.activity.begin());
        }
        for letter in self.data.read(|state| state.unfinished.clone()) {
            match self.wiring.relay_of(&letter.source) {
                Some(relay) => drop(self.replay(relay, &letter).await?),
                None if self.wiring.polls(&letter.source) => {
                    self.queues.send(&letter.source, letter.body).await?
                }
                // It stays in its retired queue until the upgrade moves it.
                None => self.data.update(|state| {
                    state.unfinished.retain(|it| *it != letter);
                    state.dead_letters.push(letter);
                })?,
            }
        }
        Ok(())
    }

    pub async fn save_progress(self: Arc<Self>) -> Result<()> {
        loop {
            // Everything that was sent before an idle moment has been fully handled.
            let positions = self.stream_positions.lock().clone();
            let sent = self.data.read(|state| state.unfinished.clone());
            self.activity.idle().await;
            self.data.update(|state| {
                state.stream_positions = positions;
                state.unfinished.retain(|letter| !sent.contains(letter));
            })?;
            tokio::time::sleep(CHECKPOINT_INTERVAL).await;
        }
    }

    /// Gives a stream's record to its relay, and returns whether that accepted it.
    async fn replay(&self, relay: &str, letter: &StoredMessage) -> Result<bool> {
        let record = [serde_json::from_str(&letter.body)?];
        Ok(!stream_poller::handled(self, relay, &record).await.is_empty())
    }

    pub async fn redrive(&self) -> Result<()> {
        for letter in self.data.read(|state| state.dead_letters.clone()) {
            let Some(relay) = self.wiring.relay_of(&letter.source) else {
                if self.wiring.polls(&letter.source) {
                    self.send_durably(letter).await?;
                }
                continue;
            };
            if self.replay(relay, &letter).await? {
                self.activity.drain().await;
                self.data.update(|state| state.dead_letters.retain(|dead| dead.id != letter.id))?;
            }
        }
        Ok(())
    }
}
