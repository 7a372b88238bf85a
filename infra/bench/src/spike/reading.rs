//! Measures the cost of ranking the story's comments, and of reading its first page.

use anyhow::{Result, ensure};
use jiff::SignedDuration;
use reqwest::Method;
use teahouse_domain::ranking::TICK;

use super::story::Story;
use crate::{
    calls::{Stopwatch, list_at},
    figures::Figures,
};

const CACHES_EXPIRE: SignedDuration = SignedDuration::from_secs(4);

/// Median milliseconds of an anonymous first page.
pub struct PageTimes {
    pub cached: f64,
    pub refreshed: f64,
}

impl Story {
    /// The read units of one tick, including the share of the feeds.
    async fn tick(&self) -> Result<f64> {
        self.stack.drain().await?;
        self.stack.skip(TICK).await?;
        self.stack.meter().reset();
        self.server.call(Method::POST, "/_local/run/score-aggregate", None, None).await?;
        Ok(self.stack.meter().read().read_units)
    }

    pub async fn rank(&self, comments: &[String], figures: &mut Figures) -> Result<()> {
        figures.note("The first ranking, read units", self.tick().await?);
        for (nth, id) in comments.iter().take(20).enumerate() {
            self.like(nth, "comments", id).await?;
        }
        figures.note("Ranking after 20 more likes, read units", self.tick().await?);
        Ok(())
    }

    /// Reads one first page, and returns its read units.
    async fn first_page(
        &self,
        sort: &str,
        user: Option<&str>,
        watch: &mut Stopwatch,
    ) -> Result<f64> {
        let path = format!("/v1/posts/{}/comments?sort={sort}", self.post);
        self.stack.meter().reset();
        let page = watch.time(self.server.call(Method::GET, &path, user, None)).await?;
        ensure!(list_at(&page, "/items")?.len() == 20, "a first page is short");
        Ok(self.stack.meter().read().read_units)
    }

    /// Returns the times of `new`, which is the order that Isso has.
    pub async fn read(&self, samples: usize, figures: &mut Figures) -> Result<PageTimes> {
        self.read_in("hot", samples, figures).await?;
        self.read_in("new", samples, figures).await
    }

    async fn read_in(
        &self,
        sort: &str,
        samples: usize,
        figures: &mut Figures,
    ) -> Result<PageTimes> {
        let mut kinds = [("signed in", 20.0), ("refreshed", 17.0), ("cached", 0.0)]
            .map(|(name, budget)| (name, budget, 0.0_f64, Stopwatch::default()));
        for nth in 0..samples {
            for (name, _, most, stopwatch) in &mut kinds {
                if *name != "cached" {
                    self.stack.skip(CACHES_EXPIRE).await?;
                }
                let user = self.user(nth).filter(|_| *name == "signed in");
                *most = most.max(self.first_page(sort, user, stopwatch).await?);
            }
        }
        let [_, refreshed, cached] = kinds.map(|(name, budget, most, stopwatch)| {
            figures.record(
                format!("First page of `{sort}`, {name}, read units"),
                most,
                Some(budget),
            );
            let median = stopwatch.median_ms();
            figures.note("The same, ms", median);
            median
        });
        Ok(PageTimes { cached, refreshed })
    }
}
