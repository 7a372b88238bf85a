//! The order of a hot list: by score, with a cap on the floor and some places kept for new posts.

use std::{cmp::Ordering, collections::HashSet};

use jiff::Timestamp;
use serde::Serialize;
use utoipa::ToSchema;

use crate::PostId;

pub const HOT_LIST_LENGTH: usize = 1_000;
/// The size of the first page. The limit on lifted posts applies to every run of this length.
pub const FIRST_PAGE: usize = 20;
pub const MAX_LIFTS: u8 = 5;

/// A scored post. `D` is whatever the caller wants back with it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ScoredPost<D = ()> {
    pub id: PostId,
    pub created_at: Timestamp,
    pub score: f64,
    /// The score without the floor.
    pub earned: f64,
    /// Whether it is under two hours old, and its author's newest post in the section.
    pub is_new: bool,
    pub detail: D,
}

/// Why a post has its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = PlacedBy)]
pub enum Placement {
    Engagement,
    /// The floor for new posts put it above a post that has earned more.
    Floor,
    /// It has one of the places that new posts take in turn.
    Turn,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ListedPost<D = ()> {
    pub post: ScoredPost<D>,
    pub reason: Placement,
}

/// The posts that could make the list. Only new posts make its memory grow without a limit.
pub struct Shortlist<D = ()> {
    new: Vec<ScoredPost<D>>,
    older: Vec<ScoredPost<D>>,
}

impl<D> Default for Shortlist<D> {
    fn default() -> Self {
        Self { new: Vec::new(), older: Vec::new() }
    }
}

impl<D> ScoredPost<D> {
    /// Sorts the best first. Ties go to the newer post.
    fn order(&self, other: &Self, value: fn(&Self) -> f64) -> Ordering {
        let by_time = (other.created_at, other.id).cmp(&(self.created_at, self.id));
        value(other).total_cmp(&value(self)).then(by_time)
    }
}

impl<D: Copy> Shortlist<D> {
    pub fn add(&mut self, post: ScoredPost<D>) {
        if post.score <= 0.0 {
            return;
        }
        if post.is_new { &mut self.new } else { &mut self.older }.push(post);
        if self.older.len() == 2 * HOT_LIST_LENGTH {
            self.older.select_nth_unstable_by(HOT_LIST_LENGTH, |a, b| a.order(b, |it| it.score));
            self.older.truncate(HOT_LIST_LENGTH);
        }
    }

    /// Builds the list. `turn` counts the rankings, and rotates the places kept for new posts.
    pub fn arrange(&self, new_post_places: u8, turn: usize) -> Vec<ListedPost<D>> {
        let sorted = |value: fn(&ScoredPost<D>) -> f64| {
            let mut posts = Vec::from_iter(self.new.iter().chain(&self.older));
            posts.retain(|post| value(post) > 0.0);
            posts.sort_unstable_by(|a, b| a.order(b, value));
            posts
        };
        let queues = Queues { by_score: sorted(|it| it.score), by_earned: sorted(|it| it.earned) };

        // A post that reaches the first page by itself needs no turn.
        let first_page = queues.fill(FIRST_PAGE, &[]);
        let mut unseen = Vec::from_iter(&self.new);
        unseen.retain(|post| first_page.iter().all(|listed| listed.post.id != post.id));
        unseen.sort_unstable_by(|a, b| a.order(b, |_| 0.0));
        let places = usize::from(new_post_places.min(MAX_LIFTS));
        let served = turn.wrapping_mul(places).checked_rem(unseen.len()).unwrap_or(0);
        unseen.rotate_left(served);
        let evenly_spread = (1..=places).map(|nth| nth * FIRST_PAGE / (places + 1) - 1);
        queues.fill(HOT_LIST_LENGTH, &Vec::from_iter(evenly_spread.zip(unseen)))
    }
}

struct Queues<'a, D> {
    by_score: Vec<&'a ScoredPost<D>>,
    by_earned: Vec<&'a ScoredPost<D>>,
}

impl<D: Copy> Queues<'_, D> {
    /// Fills a list. `reserved` gives posts that have a fixed index within the first page.
    fn fill(&self, length: usize, reserved: &[(usize, &ScoredPost<D>)]) -> Vec<ListedPost<D>> {
        let mut taken: HashSet<PostId> = reserved.iter().map(|(_, post)| post.id).collect();
        let [mut by_score, mut by_earned] =
            [&self.by_score, &self.by_earned].map(|queue| queue.iter().copied().peekable());
        let mut list = Vec::<ListedPost<D>>::new();
        for index in 0..length {
            if let Some(&(_, &post)) = reserved.iter().find(|(at, _)| *at == index) {
                list.push(ListedPost { post, reason: Placement::Turn });
                continue;
            }
            let [best, most_earned] = [&mut by_score, &mut by_earned].map(|queue| {
                while queue.next_if(|post| taken.contains(&post.id)).is_some() {}
                queue.peek().copied()
            });
            let recent = list.iter().rev().take(FIRST_PAGE - 1);
            let lifts = recent.filter(|listed| listed.reason != Placement::Engagement).count()
                + reserved.iter().filter(|(at, _)| *at > index).count();
            let (&post, reason) = match (best, most_earned) {
                (Some(best), Some(post)) if best.id == post.id || lifts >= MAX_LIFTS.into() => {
                    (post, Placement::Engagement)
                }
                (Some(best), _) => (best, Placement::Floor),
                (None, _) => break,
            };
            taken.insert(post.id);
            list.push(ListedPost { post, reason });
        }
        list
    }
}
