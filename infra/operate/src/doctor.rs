//! `teahouse doctor`: two made-up users go through a stack's main flows, and are then erased.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};
use teahouse_api::auth::sign;
use teahouse_client::{Client, DEVELOPMENT_SECRET, output};
use teahouse_domain::{Role, shifted};
use url::Url;

const POLL_INTERVAL: Duration = Duration::from_millis(250);
/// Every run uses the same ID, so that the audit log names the doctor.
const OPERATOR: &str = teahouse_domain::DOCTOR;

#[derive(clap::Args)]
pub struct Options {
    /// The base URL of a local or deployed stack.
    #[arg(long)]
    url: Url,
    /// The stack's secret, to sign tokens for the made-up users.
    #[arg(long, value_name = "S", env = "TEAHOUSE_JWT_SECRET", hide_env_values = true, default_value = DEVELOPMENT_SECRET)]
    jwt_secret: String,
    /// How long each step may wait for the workers.
    #[arg(long, value_name = "DURATION", default_value = "90s")]
    patience: SignedDuration,
}

struct Visit {
    operator: Client,
    author: Client,
    reader: Client,
    author_id: String,
    reader_id: String,
    patience: Duration,
}

/// Runs a step and prints how it went. `suspects` says where to look if it fails.
async fn step<T>(name: &str, suspects: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
    let began = Instant::now();
    let outcome = work.await;
    let verdict = if outcome.is_ok() { "ok" } else { "FAILED" };
    output::print(format!("{verdict:6} {name} ({:.1} s)\n", began.elapsed().as_secs_f64()))?;
    outcome.with_context(|| format!("look at {suspects}"))
}

fn id_of(created: &Value) -> Result<String> {
    created.get("id").and_then(Value::as_str).map(str::to_owned).context("the answer has no ID")
}

pub async fn run(options: Options) -> Result<()> {
    let expires = shifted(Timestamp::now(), SignedDuration::from_hours(1));
    let client = |user: &str, roles: &[Role]| {
        Client::new(&options.url, &sign(&options.jwt_secret, &user.parse()?, roles, expires)?)
    };
    let [author_id, reader_id] = [(); 2].map(|()| format!("{OPERATOR}-{:08x}", fastrand::u32(..)));
    let visit = Visit {
        operator: client(OPERATOR, &[Role::Operator])?,
        author: client(&author_id, &[])?,
        reader: client(&reader_id, &[])?,
        author_id,
        reader_id,
        patience: options.patience.try_into().context("--patience")?,
    };
    let signing_in = visit.operator.json(Method::GET, &["v1", "admin", "degrade"], None);
    step("The API takes the secret", "--url and --jwt-secret", signing_in).await?;
    let flows = visit.flows().await;
    let erasure = step("The made-up users' erasure has begun", "admin", visit.erase()).await;
    let letters =
        step("No dead letters wait", "`teahouse redrive --dry-run`", visit.dead_letters()).await;
    let account = step("The account's quota is read", "admin", visit.deployment()).await;
    for advice in account.iter().flat_map(Deployment::advice) {
        output::print(format!("note   {advice}\n"))?;
    }
    flows.and(erasure).and(letters).and(account.map(drop))
}

#[derive(Deserialize)]
struct Deployment {
    concurrency_quota: u32,
    worker_instances: u32,
    has_alert_email: bool,
}

impl Deployment {
    fn advice(&self) -> Vec<String> {
        let Self { concurrency_quota, worker_instances, .. } = self;
        let mut advice = Vec::new();
        // Requests need about as many instances as the workers that follow them up.
        if *concurrency_quota < 2 * worker_instances {
            advice.push(format!(
                "This account may run {concurrency_quota} Lambda instances at once, and the workers can take {worker_instances}. \
                 That serves a quiet site, but under load requests will be throttled. \
                 Ask for more \"Concurrent executions\" in Service Quotas."
            ));
        }
        if !self.has_alert_email {
            advice.push(
                "AlertEmail is not set, so alarms reach only a webhook that asks for them."
                    .to_owned(),
            );
        }
        advice
    }
}

impl Visit {
    async fn deployment(&self) -> Result<Deployment> {
        let answer = self.operator.json(Method::GET, &["v1", "admin", "deployment"], None).await?;
        Ok(Deployment::deserialize(answer)?)
    }

    /// Waits until the answer to `path` has `wanted` at `pointer`.
    async fn until(
        &self,
        client: &Client,
        path: &[&str],
        pointer: &str,
        wanted: impl Into<Value>,
    ) -> Result<()> {
        let began = Instant::now();
        let wanted = wanted.into();
        loop {
            let found =
                client.find(path).await?.and_then(|answer| answer.pointer(pointer).cloned());
            if found.as_ref() == Some(&wanted) {
                return Ok(());
            }
            let path = path.join("/");
            let found = found.unwrap_or_default();
            ensure!(
                began.elapsed() < self.patience,
                "/{path} has {found} at {pointer}, not {wanted}"
            );
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    /// On a site that reviews everything, the doctor is the reviewer.
    async fn published(&self, client: &Client, kind: &str, id: &str) -> Result<()> {
        let path = ["v1", kind, id];
        let screened = tokio::select! {
            outcome = self.until(client, &path, "/status", "published") => return outcome,
            outcome = self.until(client, &path, "/status", "held") => outcome,
        };
        screened.context("it was not screened")?;
        let approval = json!({ "action": "approve", "items": [{ "id": id, "revision": 1 }] });
        self.operator
            .json(Method::POST, &["v1", "admin", "moderation", "decisions"], Some(&approval))
            .await?;
        self.until(client, &path, "/status", "published").await
    }

    async fn flows(&self) -> Result<()> {
        let author = &self.author;
        let reader = &self.reader;
        let following = async {
            reader.json(Method::PUT, &["v1", "following", &self.author_id], None).await?;
            self.until(reader, &["v1", "users", &self.author_id], "/follower_count", 1).await
        };
        step("A follow is counted", "social, event-relay and tally", following).await?;

        // The post has no section, so that nobody else's feed shows it.
        let text = &json!({ "text": "A cup of tea, to see that the kettle works." });
        let posting = async {
            let post = id_of(&author.json(Method::POST, &["v1", "posts"], Some(text)).await?)?;
            self.published(author, "posts", &post).await.map(|()| post)
        };
        let post = &step("A post is screened", "post-publish and screen", posting).await?;
        let arriving = self.until(reader, &["v1", "timeline"], "/items/0/id", post.as_str());
        step("It reaches a timeline", "fan-out and feed-read", arriving).await?;

        let commenting = async {
            let comments = ["v1", "posts", post, "comments"];
            let comment = id_of(&reader.json(Method::POST, &comments, Some(text)).await?)?;
            self.published(reader, "comments", &comment).await?;
            self.until(author, &comments, "/items/0/id", comment).await
        };
        step("A comment is listed", "comment-submit, screen, tally and comment-read", commenting)
            .await?;

        let liking = async {
            reader.json(Method::PUT, &["v1", "posts", post, "like"], None).await?;
            self.until(author, &["v1", "posts", post], "/like_count", 1).await?;
            self.until(author, &["v1", "me", "notifications"], "/items/0/kind", "like").await
        };
        step("A like is counted, and its author told", "social, tally and notifications", liking)
            .await
    }

    async fn erase(&self) -> Result<()> {
        for user in [&self.author_id, &self.reader_id] {
            self.operator.json(Method::DELETE, &["v1", "admin", "users", user], None).await?;
        }
        Ok(())
    }

    async fn dead_letters(&self) -> Result<()> {
        let waiting =
            crate::redrive::queues(&self.operator).await?.into_iter().filter(|it| it.waiting > 0);
        let names = Vec::from_iter(waiting.map(|queue| queue.name));
        ensure!(names.is_empty(), "messages wait in {}", names.join(", "));
        Ok(())
    }
}
