//! Tracks whether any request, change, message or retry is in flight.
//!
//! Work takes its successor's [`WorkGuard`] before it drops its own, so the count reaches zero only
//! when everything that it triggered has been handled.

use std::time::Duration;

use tokio::sync::watch;

#[derive(Debug, Clone, Copy, Default)]
struct Counts {
    guards: usize,
    /// How many of those are messages that wait for their batch to fill.
    gathering: usize,
    drains: usize,
}

#[derive(Debug, Clone, Default)]
pub struct Activity(watch::Sender<Counts>);

/// Adds to one of the counts until it is dropped.
#[derive(Debug)]
#[must_use]
pub struct WorkGuard {
    activity: Activity,
    count: fn(&mut Counts) -> &mut usize,
    weight: usize,
}

impl Drop for WorkGuard {
    fn drop(&mut self) {
        self.activity.0.send_modify(|counts| *(self.count)(counts) -= self.weight);
    }
}

impl Activity {
    fn raise(&self, count: fn(&mut Counts) -> &mut usize, weight: usize) -> WorkGuard {
        self.0.send_modify(|counts| *count(counts) += weight);
        WorkGuard { activity: self.clone(), count, weight }
    }

    async fn until(&self, reached: impl FnMut(&Counts) -> bool) {
        // This fails only without a sender, and `self` is one.
        drop(self.0.subscribe().wait_for(reached).await);
    }

    pub fn begin(&self) -> WorkGuard {
        self.raise(|counts| &mut counts.guards, 1)
    }

    pub async fn idle(&self) {
        self.until(|counts| counts.guards == 0).await;
    }

    /// Cuts every pause short until nothing is in flight.
    pub async fn drain(&self) {
        let _draining = self.raise(|counts| &mut counts.drains, 1);
        self.idle().await;
    }

    /// Waits for `duration`, or for a drain.
    pub async fn pause(&self, duration: Duration) {
        drop(tokio::time::timeout(duration, self.until(|counts| counts.drains > 0)).await);
    }

    /// Holds a batch of `messages` until a drain has nothing else to wait for. Sending it sooner
    /// would split a burst into small batches, which a real batching window would not.
    pub async fn gather(&self, messages: usize) {
        let _gathering = self.raise(|counts| &mut counts.gathering, messages);
        self.until(|counts| counts.drains > 0 && counts.guards == counts.gathering).await;
    }
}
