//! Refreshes the cards that a batch's events have made wrong. A comment's first card, and its
//! removal, are written with its marker instead.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use teahouse_domain::{
    Target,
    events::{Change, Event},
};
use teahouse_store::Store;

use crate::Failures;

/// A post can be 400 KB.
const AT_ONCE: usize = 16;

fn item_of(change: &Change) -> Option<Target> {
    match change {
        Change::PostPublished(post) | Change::PostEdited(post) | Change::PostRemoved(post) => {
            Some(Target::Post(post.id))
        }
        Change::CardOutdated { item } => Some(*item),
        _ => None,
    }
}

pub async fn refresh(store: &Store, events: &[&Event]) -> Failures {
    let items = BTreeSet::from_iter(events.iter().filter_map(|event| item_of(&event.change)));
    // A publication shows in inboxes, and any other change of a post does not.
    let changes = events.iter().filter(|event| !matches!(event.change, Change::PostPublished(_)));
    let changed = changes.filter_map(|event| item_of(&event.change));
    let changed_posts = Vec::from_iter(changed.filter(|item| matches!(item, Target::Post(_))));
    let refreshing = stream::iter(items).map(|item| async move {
        let outcome = match item {
            Target::Post(id) => store.refresh_post_card(id).await,
            Target::Comment(id) => store.refresh_comment_cards(vec![id]).await,
        };
        Some((item.into(), outcome.err()?))
    });
    let failures: Vec<_> = refreshing.buffer_unordered(AT_ONCE).collect().await;
    let mut failures = Failures::from_iter(failures.into_iter().flatten());
    if !changed_posts.is_empty()
        && let Err(error) = store.note_posts_changed().await
    {
        failures.extend(changed_posts.into_iter().map(|post| (post.into(), error.clone())));
    }
    failures
}
