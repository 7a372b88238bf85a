//! The hot score of a post, and the lists made from it.

use jiff::{SignedDuration, Timestamp};

use crate::ids::{PostId, SectionId};

pub const CANDIDATE_WINDOW: SignedDuration = SignedDuration::from_hours(7 * 24);
pub const HOT_LIST_LENGTH: usize = 1_000;
const FLOOR_LASTS: SignedDuration = SignedDuration::from_hours(2);

/// Which posts a list covers.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Scope {
    Section(SectionId),
    /// Every section.
    Site,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Weights {
    pub like_weight: f64,
    pub comment_weight: f64,
    pub decay_base: f64,
    pub section_weight: f64,
    pub new_post_floor: f64,
}

impl Default for Weights {
    fn default() -> Self {
        Self {
            like_weight: 1.0,
            comment_weight: 3.0,
            decay_base: 0.95,
            section_weight: 1.0,
            new_post_floor: 3.0,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Candidate {
    pub id: PostId,
    pub created_at: Timestamp,
    pub likes: i32,
    pub comments: i32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scored {
    pub id: PostId,
    pub created_at: Timestamp,
    pub score: f64,
}

impl Weights {
    pub fn score(&self, post: &Candidate, now: Timestamp) -> Scored {
        let age = now.duration_since(post.created_at);
        let engagement = f64::from(post.likes) * self.like_weight
            + f64::from(post.comments) * self.comment_weight;
        let floor = if age < FLOOR_LASTS { self.new_post_floor } else { 0.0 };
        let decay = self.decay_base.powf(age.as_secs_f64() / 3600.0);
        let score = engagement.max(floor) * decay * self.section_weight;
        Scored { id: post.id, created_at: post.created_at, score }
    }
}

/// The best posts seen so far, in memory that does not grow with the number seen.
#[derive(Debug, Clone, Default)]
pub struct HotList(Vec<Scored>);

impl HotList {
    pub fn consider(&mut self, posts: impl IntoIterator<Item = Scored>) {
        self.0.extend(posts.into_iter().filter(|post| post.score > 0.0));
        self.0.sort_by(|a, b| {
            b.score.total_cmp(&a.score).then((b.created_at, b.id).cmp(&(a.created_at, a.id)))
        });
        self.0.truncate(HOT_LIST_LENGTH);
    }

    /// Best first; ties go to the newer post.
    pub fn posts(&self) -> &[Scored] {
        &self.0
    }
}
