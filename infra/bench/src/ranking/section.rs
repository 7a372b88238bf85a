//! The generated posts of one section, and the order that they should be ranked in.

use anyhow::{Result, ensure};
use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use reqwest::Method;
use serde_json::Value;
use teahouse_client::Client;
use teahouse_domain::{
    PostId,
    ranking::{Candidate, FIRST_PAGE, Weights},
    shifted,
};
use teahouse_local::Stack;
use teahouse_store::operations::Seed;

use super::SECTION;
use crate::ROWS_PER_LOAD;

pub struct Section {
    posts: Vec<Candidate>,
    now: Timestamp,
}

impl Section {
    /// Every post has enough likes to pass the floor, so none can be dropped unsorted.
    pub fn generate(size: u32, hours: i64, seed: u64, now: Timestamp) -> Result<Self> {
        let mut dice = Rng::with_seed(seed);
        let span = hours * 3_600;
        let posts = (0..size).map(|number| {
            Ok(Candidate {
                id: PostId::for_external(&number.to_string().parse()?),
                // The ID is as long as a Cognito user's.
                author: format!("{:036}", dice.u32(..size)).parse()?,
                created_at: shifted(now, SignedDuration::from_secs(-dice.i64(0..span))),
                likes: 3 + 10_000 / dice.i32(1..10_000),
                comments: 1_000 / dice.i32(1..2_000),
            })
        });
        Ok(Self { posts: posts.collect::<Result<_>>()?, now })
    }

    pub async fn load(&self, stack: &Stack, host: &Client) -> Result<()> {
        let id = SECTION.parse()?;
        host.ensure_section(&id, SECTION).await?;
        for posts in self.posts.chunks(ROWS_PER_LOAD) {
            let mut seed = Seed::default();
            posts
                .iter()
                .try_for_each(|post| seed.candidate(&id, post, "The first flush is in."))?;
            stack.preload(seed).await?;
        }
        stack.drain().await
    }

    /// The places that new posts take in turn are left out.
    pub async fn check_first_page(&self, host: &Client) -> Result<()> {
        let weights = Weights::default();
        let score = |post: &Candidate| {
            let hours = self.now.duration_since(post.created_at).as_secs_f64() / 3_600.0;
            let likes = f64::from(post.likes) * weights.like_weight;
            (likes + f64::from(post.comments) * weights.comment_weight)
                * weights.decay_base.powf(hours)
        };
        let mut best = Vec::from_iter(&self.posts);
        best.sort_by(|a, b| score(b).total_cmp(&score(a)).then(b.id.cmp(&a.id)));
        best.truncate(FIRST_PAGE - usize::from(weights.new_post_places));
        let best: Vec<_> = best.iter().map(|post| post.id.to_string()).collect();

        let page = host.json(Method::GET, &["v1", "sections", SECTION, "posts"], None).await?;
        let posts = page.get("items").and_then(Value::as_array).into_iter().flatten();
        let ids = posts.filter_map(|post| Some(post.get("id")?.as_str()?.to_owned()));
        let is_exact = ids.filter(|id| best.contains(id)).eq(best.iter().cloned());
        ensure!(is_exact, "the first page differs from a plain sort");
        Ok(())
    }
}
