//! Who earns what from a fact.

use super::{Action, Booking, PoolId};
use crate::{
    erasure::Erased,
    ids::{PostId, Target, UserId},
    tally::{Claim, Subject},
    time::Day,
};

/// The version at which a post or comment is first published, unless it was edited before.
const FIRST_PUBLICATION: u64 = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Award {
    pub user: UserId,
    pub action: Action,
    pub count: i64,
    pub condition: Option<Condition>,
}

/// What an award depends on besides its own fact.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    WhilePublished(Target),
    OncePerOriginal(UserId, PostId),
}

impl Condition {
    pub fn target(&self) -> Option<Target> {
        match self {
            Self::WhilePublished(target) => Some(*target),
            Self::OncePerOriginal(..) => None,
        }
    }
}

impl Award {
    fn one(user: &UserId, action: Action, condition: Option<Condition>) -> Self {
        Self { user: user.clone(), action, count: 1, condition }
    }

    pub(crate) fn booking(&self, earned_on: Day, booked_on: Day, sign: i64) -> Booking {
        let (user, action) = (self.user.clone(), self.action.clone());
        Booking { user, action, earned_on, booked_on, count: sign * self.count }
    }

    pub(crate) fn pool(&self, earned_on: Day) -> Option<PoolId> {
        Some(match self.condition.clone()? {
            Condition::WhilePublished(it) => PoolId::Received(it, self.action.clone(), earned_on),
            Condition::OncePerOriginal(user, original) => PoolId::Shares(user, original),
        })
    }

    pub(crate) fn is_booked_at_once(&self) -> bool {
        !matches!(self.condition, Some(Condition::OncePerOriginal(..)))
    }
}

impl Subject {
    /// Without those of accounts that have since been erased.
    pub fn standing_awards(&self, erased: &Erased) -> Vec<Award> {
        let mut awards = self.awards();
        awards.retain(|award| !erased.covers(&award.user, self.birth().0));
        awards
    }

    /// Nothing is earned from oneself.
    pub fn awards(&self) -> Vec<Award> {
        if !self.birth().1.earns_points() {
            return Vec::new();
        }
        let received = |actor: &UserId, recipient: &UserId, action, target: Option<Target>| {
            let condition = target.map(Condition::WhilePublished);
            Vec::from_iter((actor != recipient).then(|| Award::one(recipient, action, condition)))
        };
        let mut awards = match self {
            Self::Post(post) => match &post.shares {
                None => vec![Award::one(&post.author, Action::POST, None)],
                Some(original) if original.author == post.author => vec![],
                Some(original) => {
                    let once = Condition::OncePerOriginal(post.author.clone(), original.id);
                    vec![Award::one(&post.author, Action::SHARE, Some(once))]
                }
            },
            Self::Comment(it) => {
                let mut awards = received(
                    &it.author,
                    &it.recipient,
                    Action::COMMENT_RECEIVED,
                    Some(it.target()),
                );
                awards.push(Award::one(&it.author, Action::COMMENT, None));
                awards
            }
            Self::Like(it) => {
                received(&it.user, &it.recipient, Action::LIKE_RECEIVED, Some(it.target))
            }
            Self::Follow(it) => received(&it.follower, &it.followed, Action::FOLLOWED, None),
            Self::Grant(grant) => {
                let award =
                    |(action, count)| Award { count, ..Award::one(&grant.user, action, None) };
                grant.awards().into_iter().map(award).collect()
            }
        };
        awards.retain(|award| !award.user.is_nobody());
        awards
    }
}

impl Claim {
    /// The post or comment that this claim hides, or may show again.
    pub fn toggled_target(&self, erased: &Erased) -> Option<Target> {
        let (target, author) = match &self.subject {
            Subject::Post(post) => (Target::Post(post.id), &post.author),
            Subject::Comment(comment) => (Target::Comment(comment.id), &comment.author),
            Subject::Like(_) | Subject::Follow(_) | Subject::Grant(_) => return None,
        };
        let is_toggled = !self.active || self.version > FIRST_PUBLICATION;
        let is_gone = author.is_nobody() || erased.covers(author, self.subject.birth().0);
        (is_toggled && !is_gone).then_some(target)
    }
}
