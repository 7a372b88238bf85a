//! A crowd comments on one post through the API, and the cost of each kind of write is measured.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use jiff::SignedDuration;
use reqwest::Method;
use serde_json::{Value, json};
use teahouse_local::Stack;

use crate::{
    calls::{Server, Stopwatch, comment_text, list_at, text_at},
    figures::Figures,
    site_with, token,
};

const CLIENTS: usize = 16;
/// The default limit's burst, which takes this long to come back.
const COMMENTS_EACH: u32 = 10;
const REFILL: SignedDuration = SignedDuration::from_secs(100);
/// This many users are enough to fill batches with different ones.
const SMALLEST_CROWD: u32 = 1_000;
const CIRCLES: usize = 8;
/// Six write units, and the one that a rate limit may add.
const LIKE_BUDGET: f64 = 6.0 + 1.0;
const LONGEST_WAIT: Duration = Duration::from_secs(120);

pub struct Story {
    pub stack: Stack,
    pub server: Server,
    pub post: String,
    /// Each user's token.
    pub crowd: Vec<String>,
    size: u32,
}

async fn concurrently<T>(calls: impl Iterator<Item: Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(calls).buffered(CLIENTS).try_collect().await
}

impl Story {
    /// Creates a post, and a crowd that has already made its first request of the day.
    pub async fn open(size: u32) -> Result<Self> {
        let (stack, host) = site_with(|it| it.full_batches = &["ReactionTallyQueue"]).await?;
        host.ensure_section(&"news".parse()?, "News").await?;
        // The clock moves to noon, so that no trial crosses midnight.
        stack.skip(stack.now().duration_until("2030-06-10T12:00:00Z".parse()?)).await?;
        let users = 0..(size / COMMENTS_EACH).max(SMALLEST_CROWD.min(size));
        let crowd = users.map(|nth| token(&format!("reader{nth}"), &[])).collect::<Result<_>>()?;
        let server = Server::at(stack.url())?;
        let mut story = Self { stack, server, post: String::new(), crowd, size };
        story.post = story.publish("Breaking news").await?;
        let visit = |user| story.server.call(Method::GET, "/v1/me", Some(user), None);
        concurrently(story.crowd.iter().map(String::as_str).map(visit)).await?;
        story.stack.drain().await?;
        Ok(story)
    }

    async fn publish(&self, text: &str) -> Result<String> {
        let post = json!({ "section": "news", "text": text });
        let reporter = token("reporter", &[])?;
        text_at(
            &self.server.call(Method::POST, "/v1/posts", Some(&reporter), Some(post)).await?,
            "/id",
        )
    }

    pub fn user(&self, nth: usize) -> Option<&str> {
        self.crowd.get(nth % self.crowd.len()).map(String::as_str)
    }

    async fn comment(
        &self,
        nth: usize,
        parent: Option<&String>,
        circle: Option<String>,
    ) -> Result<String> {
        let comment = json!({ "text": comment_text(nth), "parent_id": parent, "circle": circle });
        let path = format!("/v1/posts/{}/comments", self.post);
        text_at(&self.server.call(Method::POST, &path, self.user(nth), Some(comment)).await?, "/id")
    }

    pub async fn like(&self, nth: usize, kind: &str, id: &str) -> Result<Value> {
        self.server.call(Method::PUT, &format!("/v1/{kind}/{id}/like"), self.user(nth), None).await
    }

    async fn count(&self, path: &str, field: &str) -> Result<u32> {
        let count = self.server.get(path).await?.get(field).and_then(Value::as_u64);
        Ok(count.with_context(|| format!("{path} has no {field}"))?.try_into()?)
    }

    /// Notes what has been written since the meter was reset, for each of `count` actions.
    async fn cost(
        &self,
        what: &str,
        count: u32,
        budget: Option<f64>,
        to: &mut Figures,
    ) -> Result<()> {
        self.stack.drain().await?;
        let usage = self.stack.meter().read();
        let count = f64::from(count);
        to.record(format!("{what}, write units"), usage.write_units / count, budget);
        to.record(
            format!("{what}, on the hottest key"),
            usage.hottest_key_write_units / count,
            Some(0.1),
        );
        self.stack.meter().reset();
        self.stack.skip(REFILL).await
    }

    /// Every comment is accepted before any is screened. Returns their IDs.
    pub async fn send_spike(&self, figures: &mut Figures) -> Result<Vec<String>> {
        self.stack.meter().reset();
        self.stack.hold_queue(Some("CommentScreenQueue"));
        let began = Instant::now();
        let comments = (0..self.size.try_into()?).map(|nth| self.comment(nth, None, None));
        let comments = concurrently(comments).await?;
        figures.note(
            "Accepted a second, from 16 clients",
            f64::from(self.size) / began.elapsed().as_secs_f64(),
        );

        self.stack.hold_queue(None);
        let began = Instant::now();
        let news = self.publish("Other news").await?;
        let feed = "/v1/sections/news/posts?sort=new";
        while text_at(&self.server.get(feed).await?, "/items/0/id")? != news {
            ensure!(began.elapsed() < LONGEST_WAIT, "a new post never reached its feed");
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        figures.note("A new post reaches its feed meanwhile, s", began.elapsed().as_secs_f64());
        let counted = self.count(&format!("/v1/posts/{}", self.post), "comment_count").await?;
        figures.note("Comments still waiting then", (self.size - counted).into());
        self.cost("A comment", self.size, Some(12.0), figures).await?;
        Ok(comments)
    }

    /// Each user replies, comments in a circle, and likes the post and one of the newest comments.
    pub async fn react(&self, comments: &[String], figures: &mut Figures) -> Result<()> {
        let users = 0..self.crowd.len();
        let count = u32::try_from(self.crowd.len())?;
        // Each reply is to a different comment by a different author, which is the most expensive
        // case.
        let parents = comments.iter().cycle().skip(self.crowd.len() / 2);
        let replies = users.clone().zip(parents).map(|(nth, it)| self.comment(nth, Some(it), None));
        concurrently(replies).await?;
        self.cost("A reply", count, Some(18.0), figures).await?;
        let circle = |nth: usize| Some(format!("region{}", nth % CIRCLES));
        let in_circles = users.clone().map(|nth| self.comment(nth, None, circle(nth)));
        let in_circles = concurrently(in_circles).await?;
        self.cost("A comment in a circle", count, Some(13.0), figures).await?;
        concurrently(users.clone().map(|nth| self.like(nth, "posts", &self.post))).await?;
        self.cost("A like on the post", count, Some(LIKE_BUDGET), figures).await?;
        let first_page = comments.iter().rev().take(20).cycle();
        concurrently(users.zip(first_page).map(|(nth, id)| self.like(nth, "comments", id))).await?;
        self.cost("A like on one of 20 comments", count, Some(LIKE_BUDGET), figures).await?;
        self.check_counts(comments.iter().chain(&in_circles).collect(), count).await
    }

    async fn check_counts(&self, mut top_level: HashSet<&String>, crowd: u32) -> Result<()> {
        let post = format!("/v1/posts/{}", self.post);
        let sum = |items: &[Value], field: &str| -> u64 {
            items.iter().filter_map(|item| item.get(field)?.as_u64()).sum()
        };
        let mut likes = 0;
        let mut replies = 0;
        let mut cursor = Some(String::new());
        while let Some(place) = cursor {
            let page =
                self.server.get(&format!("{post}/comments?limit=100&cursor={place}")).await?;
            let items = list_at(&page, "/items")?;
            for item in items {
                ensure!(top_level.remove(&text_at(item, "/id")?), "a comment is listed twice");
            }
            (likes, replies) =
                (likes + sum(items, "like_count"), replies + sum(items, "reply_count"));
            cursor = text_at(&page, "/next_cursor").ok();
        }
        ensure!(top_level.is_empty(), "{} comments are not listed", top_level.len());
        let circles = self.server.get(&format!("{post}/circles")).await?;
        for (what, found, wanted) in [
            ("comments", self.count(&post, "comment_count").await?.into(), self.size + 2 * crowd),
            ("likes on the post", self.count(&post, "like_count").await?.into(), crowd),
            ("likes on comments", likes, crowd),
            ("replies", replies, crowd),
            ("comments in circles", sum(list_at(&circles, "/items")?, "comment_count"), crowd),
        ] {
            ensure!(found == u64::from(wanted), "{found} {what} are counted, of {wanted}");
        }
        Ok(())
    }

    /// Times one client. Workers that are running share the cores and the database with it.
    pub async fn time_accepting(&self, samples: usize, workers_run: bool) -> Result<f64> {
        self.stack.hold_queue((!workers_run).then_some("CommentScreenQueue"));
        let mut stopwatch = Stopwatch::default();
        for nth in 0..samples {
            stopwatch.time(self.comment(nth, None, None)).await?;
        }
        self.stack.hold_queue(None);
        self.stack.drain().await?;
        self.stack.skip(REFILL).await.map(|()| stopwatch.median_ms())
    }
}
