//! Picks the comments that lead a thread for one reader.

use super::UnitVector;
use crate::CommentId;

/// The chosen comments travel in the cursor, at 40 bytes each.
pub const MAX_CHOSEN: usize = 40;
/// The place in the hot order at which heat has halved.
const HALF_HEAT_PLACE: f32 = 10.0;

/// The weights in a comment's worth: `heat + interest × likeness to the reader's interests −
/// variety × likeness to the nearest comment above it`. Heat falls from 1 down the hot order.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Blend {
    pub interest: f32,
    pub variety: f32,
}

impl Default for Blend {
    fn default() -> Self {
        Self { interest: 1.5, variety: 0.5 }
    }
}

pub struct CommentCandidate<'a> {
    pub id: CommentId,
    /// The comment's place in the hot order, from 0.
    pub place: u16,
    pub direction: Option<&'a UnitVector>,
    /// Whether the reader's interests include this comment, which makes its likeness meaningless.
    pub is_familiar: bool,
}

impl Blend {
    /// Chooses comments, best first. One whose likeness is unknown counts as average.
    pub fn choose(
        self,
        interests: &UnitVector,
        candidates: &[CommentCandidate<'_>],
    ) -> Vec<CommentId> {
        let likeness = |it: &CommentCandidate<'_>| {
            Some(it.direction.filter(|_| !it.is_familiar)?.likeness(interests))
        };
        let (sum, count) = candidates
            .iter()
            .filter_map(likeness)
            .fold((0.0, 0.0), |(sum, n), it| (sum + it, n + 1.0));
        let average = sum / f32::max(count, 1.0);
        let mut open = Vec::from_iter(candidates.iter().map(|candidate| {
            let heat = 1.0 / (1.0 + f32::from(candidate.place) / HALF_HEAT_PLACE);
            let appeal = heat + self.interest * likeness(candidate).unwrap_or(average);
            Open { candidate, appeal, sameness: 0.0 }
        }));

        let mut chosen = Vec::new();
        while chosen.len() < MAX_CHOSEN {
            let worth = |it: &Open<'_>| it.appeal - self.variety * it.sameness;
            open.sort_by(|a, b| worth(a).total_cmp(&worth(b)));
            let Some(Open { candidate: best, .. }) = open.pop() else { break };
            chosen.push(best.id);
            for other in &mut open {
                let pair = best.direction.zip(other.candidate.direction);
                other.sameness = pair.map_or(0.0, |(a, b)| a.likeness(b)).max(other.sameness);
            }
        }
        chosen
    }
}

struct Open<'a> {
    candidate: &'a CommentCandidate<'a>,
    appeal: f32,
    /// Its likeness to the nearest of those that have been chosen.
    sameness: f32,
}
