//! The pure rule that derives events from a change to a fact.

use super::{Change, Reviewed};
use crate::{
    account::{Account, Sighting, Visit},
    comment::Comment,
    content::{Content, Origin, Status},
    effect::Reading,
    ids::UserId,
    like::Like,
    moderation::{Complaint, ItemId, Rescan},
    points::{Grant, Run},
    post::Post,
    ranking::{Config, Experiment, Scope},
    section::Section,
    tie::Tie,
    timeline::TimelineSettings,
};

/// A fact whose changes others need to hear of.
pub trait Announced: Sized {
    fn change(old: Option<Self>, new: Self) -> Option<Change>;

    /// One write can both change what is shown and move a review on.
    fn review(_old: Option<&Self>, _new: &Self) -> Option<Change> {
        None
    }
}

fn review<B: PartialEq>(
    old: Option<&Content<B>>,
    new: &Content<B>,
    item: ItemId,
    author: &UserId,
) -> Option<Change> {
    let standing = new.standing();
    let stage = standing.review_with_reports()?.stage;
    let announce = if stage.is_open() { Change::ReviewOpened } else { Change::ReviewClosed };
    let before = old?.standing();
    (before.review_with_reports().map(|it| it.stage).or(before.stage) != Some(stage)).then(|| {
        announce(Reviewed { item, author: author.clone(), revision: standing.revision, stage })
    })
}

enum Transition {
    Submitted(u32),
    Published,
    Edited,
    Removed,
}

fn transition<B: PartialEq>(
    old: Option<&Content<B>>,
    new: &Content<B>,
    origin: Origin,
) -> Option<Transition> {
    let was_arriving =
        old.is_none_or(|old| old.status() == Status::Pending && origin != Origin::Live);
    match (old.is_some_and(Content::is_published), new.is_published()) {
        (false, true) => Some(Transition::Published),
        (true, true) if old.and_then(Content::public_body) != new.public_body() => {
            Some(Transition::Edited)
        }
        (true, false) => Some(Transition::Removed),
        // What is imported hidden, or fails its screening, may still have to hold its replies' place.
        (false, false) if was_arriving && new.status() != Status::Pending => {
            Some(Transition::Removed)
        }
        _ => new
            .revision_to_screen()
            .filter(|revision| old.and_then(Content::revision_to_screen) != Some(*revision))
            .map(Transition::Submitted),
    }
}

impl Announced for Post {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        // An article has moved to another section, or its author has been erased.
        if new.content.is_published()
            && old.as_ref().is_some_and(|it| it.content.is_published() && it.head != new.head)
        {
            return Some(Change::PostEdited(new.head));
        }
        let old = old.as_ref().map(|post| &post.content);
        Some(match transition(old, &new.content, new.head.origin)? {
            Transition::Submitted(revision) => Change::PostSubmitted { id: new.head.id, revision },
            Transition::Published => Change::PostPublished(new.head),
            Transition::Edited => Change::PostEdited(new.head),
            Transition::Removed => Change::PostRemoved(new.head),
        })
    }

    fn review(old: Option<&Self>, new: &Self) -> Option<Change> {
        review(old.map(|it| &it.content), &new.content, ItemId::Post(new.head.id), &new.head.author)
    }
}

impl Announced for Comment {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let id = new.head.id;
        Some(
            match transition(
                old.as_ref().map(|comment| &comment.content),
                &new.content,
                new.head.origin,
            )? {
                Transition::Submitted(revision) => Change::CommentSubmitted { id, revision },
                Transition::Published => Change::CommentPublished(new.head),
                Transition::Edited => Change::CommentEdited(new.head),
                Transition::Removed => Change::CommentRemoved(new.head),
            },
        )
    }

    fn review(old: Option<&Self>, new: &Self) -> Option<Change> {
        review(
            old.map(|it| &it.content),
            &new.content,
            ItemId::Comment(new.head.id),
            &new.head.author,
        )
    }
}

impl Announced for Like {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let announce = if new.active { Change::LikeAdded } else { Change::LikeRemoved };
        (old.is_some_and(|like| like.active) != new.active).then(|| announce(new.head))
    }
}

impl Announced for Tie {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let announce = if new.following { Change::FollowAdded } else { Change::FollowRemoved };
        let changed = old.is_some_and(|tie| tie.following) != new.following;
        new.into_follow().filter(|_| changed).map(announce)
    }
}

impl Announced for Account {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        // No write changes two of these.
        let requested_at = |account: &Self| account.erasure.as_ref().map(|it| it.requested_at);
        match (old.as_ref().and_then(requested_at), requested_at(&new)) {
            (Some(_), None) => return Some(Change::UserErased { user: new.id }),
            (before, now) if before != now => return Some(Change::UserErasing { user: new.id }),
            _ => {}
        }
        let screened = old.as_ref().and_then(|account| account.name.revision_to_screen());
        if let Some(revision) = new.name.revision_to_screen().filter(|it| Some(*it) != screened) {
            return Some(Change::NameSubmitted { user: new.id, revision });
        }
        let last_seen_at = old.and_then(|account| account.seen_at);
        let seen_at = new.seen_at.filter(|&seen_at| Some(seen_at) != last_seen_at)?;
        Some(Change::UserSeen(Sighting { user: new.id, seen_at, last_seen_at }))
    }

    fn review(old: Option<&Self>, new: &Self) -> Option<Change> {
        review(old.map(|it| &it.name), &new.name, ItemId::Name(new.id.clone()), &new.id)
    }
}

impl Announced for TimelineSettings {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let push_max_followers = new.push_max_followers;
        (old.unwrap_or_default().push_max_followers != push_max_followers)
            .then_some(Change::TimelineConfigured { push_max_followers })
    }
}

impl Announced for Visit {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        old.is_none().then_some(Change::UserVisited(new))
    }
}

impl Announced for Config {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        Some(Change::RankingConfigured { scope: new.scope })
    }
}

impl Announced for Experiment {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        new.started_at().map(|_| Change::RankingConfigured { scope: Scope::Section(new.section) })
    }
}

impl Announced for Section {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let scope = Scope::Section(new.id);
        (old?.cadence != new.cadence).then_some(Change::RankingConfigured { scope })
    }
}

impl Announced for Reading {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        Some(Change::ReadingReported(new.totals()))
    }
}

impl Announced for Grant {
    fn change(old: Option<Self>, new: Self) -> Option<Change> {
        let announce = if new.active { Change::PointsGranted } else { Change::PointsRevoked };
        (old.is_some_and(|grant| grant.active) != new.active).then(|| announce(new.head))
    }
}

impl Announced for Run {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        Some(Change::RunChanged { run: new.id, state: new.state })
    }
}

impl Announced for Complaint {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        Some(Change::ReportFiled { item: new.item, round: new.round })
    }
}

impl Announced for Rescan {
    fn change(_: Option<Self>, new: Self) -> Option<Change> {
        (!new.done).then_some(Change::RescanAdvanced { id: new.id })
    }
}
