//! One way of delivery, on a stack of its own. Users and follows are loaded straight into the
//! tables; posts and reads go through the HTTP API and the workers.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use jiff::{SignedDuration, tz::TimeZone};
use reqwest::Method;
use serde_json::{Value, json};
use teahouse_client::Client;
use teahouse_domain::{
    Day, days,
    operations::ImportedPost,
    people::Account,
    shifted,
    timelines::{Delivery, DeliveryMode, TimelineSettings},
};
use teahouse_local::{Stack, Usage};
use teahouse_runtime::logs::new_trace_id;
use teahouse_store::{Stamp, operations::Seed};
use teahouse_transfer::{Flags, Upload};

use super::plan::{Member, Plan};
use crate::{ROWS_PER_LOAD, empty_site, token};

/// Queues are in memory, so posts are not sent much faster than they are delivered.
const POSTS_PER_DRAIN: usize = 2_000;
const WIDE_READS: usize = 7;
/// This is longer than any cache lasts.
const COOLING: SignedDuration = SignedDuration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Scenario {
    pub name: &'static str,
    pub push_max_followers: u64,
    pub active_percent: u8,
}

pub struct Outcome {
    pub scenario: Scenario,
    pub publishing: Usage,
    pub publishing_time: Duration,
    /// This leaves out the writes for the wide reader, who is not in the graph.
    pub inbox_writes: f64,
    pub pages: Vec<ReadTimes>,
    pub wide_pages: Vec<ReadTimes>,
    /// The same pages read again at once, from the cache.
    pub warm_wide_pages: Vec<ReadTimes>,
}

pub struct ReadTimes {
    pub time: Duration,
    pub usage: Usage,
}

struct Trial<'a> {
    plan: &'a Plan,
    scenario: Scenario,
    stack: Stack,
    host: Client,
    progress: ProgressBar,
}

pub async fn run(plan: &Plan, scenario: Scenario) -> Result<Outcome> {
    let (stack, host) = empty_site().await?;
    // A run that met midnight would count every reader's first request of a day.
    let now = stack.now().as_second();
    let day = days(1).as_secs();
    stack.skip(SignedDuration::from_secs(day - now % day + 1)).await?;
    let style =
        ProgressStyle::with_template("{prefix}: {msg:10} {wide_bar} {human_pos}/{human_len}")?;
    let title = format!("{}, {}% active", scenario.name, scenario.active_percent);
    let progress = ProgressBar::no_length().with_style(style).with_prefix(title);
    let trial = Trial { plan, scenario, stack, host, progress };
    trial.load().await?;

    let meter = trial.stack.meter();
    let wide_reader = plan.wide_reader()?;
    meter.reset();
    let started = Instant::now();
    trial.publish().await?;
    let publishing_time = started.elapsed();
    let publishing = meter.read();
    let wide_inbox = format!("ViewsTable inbox#{}", wide_reader.id);
    let inbox_writes =
        meter.write_units(|key| key.starts_with("ViewsTable inbox#") && key != wide_inbox);

    trial.begin("reading", plan.readers().count() + WIDE_READS)?;
    let mut pages = Vec::new();
    let mut wide_pages = Vec::new();
    let mut warm_wide_pages = Vec::new();
    for reader in plan.readers() {
        pages.push(trial.read_cold(reader).await?);
    }
    for _ in 0..WIDE_READS {
        wide_pages.push(trial.read_cold(wide_reader).await?);
        warm_wide_pages.push(trial.read(wide_reader).await?);
    }
    trial.progress.finish_and_clear();
    Ok(Outcome {
        scenario,
        publishing,
        publishing_time,
        inbox_writes,
        pages,
        wide_pages,
        warm_wide_pages,
    })
}

impl Trial<'_> {
    fn begin(&self, phase: &'static str, steps: usize) -> Result<()> {
        self.progress.set_message(phase);
        self.progress.set_length(steps.try_into()?);
        self.progress.reset();
        Ok(())
    }

    async fn load(&self) -> Result<()> {
        let Scenario { push_max_followers, active_percent, .. } = self.scenario;
        let change = json!({ "push_max_followers": push_max_followers });
        self.host.json(Method::PUT, &["v1", "admin", "timeline"], Some(&change)).await?;
        self.stack.drain().await?;
        let mut settings = TimelineSettings::default();
        settings.push_max_followers = push_max_followers;
        let is_pulled = |member: &Member| {
            settings.pulls_author_of(member.followers.try_into().unwrap_or(i64::MAX))
        };

        self.begin("loading", self.plan.members.len())?;
        let now = self.stack.now();
        let mut seed = Seed::default();
        let stamp = Stamp { changed_at: now, trace_id: new_trace_id() };
        for member in &self.plan.members {
            let mode = if is_pulled(member) { DeliveryMode::Pulled } else { DeliveryMode::Pushed };
            let delivery = Delivery { mode, ..Delivery::new(member.id.clone()) };
            seed.user(&delivery, member.followers, member.following.len(), &stamp)?;
            let is_active = member.is_active(active_percent);
            let seen_at = if is_active { now } else { shifted(now, days(-365)) };
            let seen_on = Some(Day::of(seen_at, &TimeZone::UTC));
            let seen_at = Some(seen_at);
            seed.account(
                &Account { seen_on, seen_at, ..Account::blank(member.id.clone()) },
                &stamp,
            )?;
            for author in self.plan.followed_by(member) {
                seed.follow(&member.id, &author.id, is_active && is_pulled(author), &stamp)?;
            }
            if seed.views.len() >= ROWS_PER_LOAD {
                self.stack.preload(std::mem::take(&mut seed)).await?;
            }
            self.progress.inc(1);
        }
        self.stack.preload(seed).await
    }

    /// Posts are imported, because writing one would make its author an active reader.
    async fn publish(&self) -> Result<()> {
        let mut authors: Vec<_> = self.plan.members.iter().filter(|it| it.post.is_some()).collect();
        authors.sort_by_key(|author| author.post);
        self.begin("publishing", authors.len())?;
        let mut created_at = shifted(self.stack.now(), days(-1));
        let mut upload =
            Upload::new(self.host.clone(), Flags { with_points: false, screen: false });
        for authors in authors.chunks(POSTS_PER_DRAIN) {
            for Member { id, .. } in authors {
                created_at = shifted(created_at, SignedDuration::from_millis(1));
                let post = ImportedPost {
                    text: Some(
                        "The first flush from the hills is in, and it is very good.".to_owned(),
                    ),
                    ..ImportedPost::new(Some(id.as_str().parse()?), id.clone(), created_at)
                };
                upload.add(id.to_string(), post.into()).await?;
            }
            upload.flush().await?;
            self.stack.drain().await?;
            self.progress.inc(authors.len().try_into()?);
        }
        ensure!(upload.summary.refused() == 0, "{}", upload.summary);
        Ok(())
    }

    async fn read_cold(&self, reader: &Member) -> Result<ReadTimes> {
        self.stack.skip(COOLING).await?;
        self.progress.inc(1);
        self.read(reader).await
    }

    async fn read(&self, reader: &Member) -> Result<ReadTimes> {
        let client = self.host.with_token(token(reader.id.as_str(), &[])?);
        self.stack.meter().reset();
        let started = Instant::now();
        let page = client.json(Method::GET, &["v1", "timeline"], None).await?;
        let reading = ReadTimes { time: started.elapsed(), usage: self.stack.meter().read() };

        let posts = page.get("items").and_then(Value::as_array).into_iter().flatten();
        let authors = posts.filter_map(|post| post.pointer("/author/id")?.as_str());
        let expected = self.plan.first_page(reader);
        let is_exact = authors.eq(expected.iter().map(|author| author.as_str()));
        ensure!(is_exact, "the timeline of {} differs from the plain pull answer", reader.id);
        Ok(reading)
    }
}
