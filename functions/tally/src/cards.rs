//! Refreshes the cards of the posts that a batch's events are about.

use std::collections::BTreeSet;

use futures::{StreamExt, stream};
use teahouse_domain::{
    PostId,
    counting::CountedFactId,
    events::{Change, Event},
};
use teahouse_store::Store;

use crate::Failures;

/// A post can be 400 KB.
const AT_ONCE: usize = 16;

pub async fn refresh(store: &Store, events: &[&Event]) -> Failures {
    let refreshing = stream::iter(in_sections(events)).map(|id| async move {
        Some((CountedFactId::Post(id), store.refresh_card(id).await.err()?))
    });
    let failures: Vec<_> = refreshing.buffer_unordered(AT_ONCE).collect().await;
    failures.into_iter().flatten().collect()
}

fn in_sections(events: &[&Event]) -> BTreeSet<PostId> {
    let posts = events.iter().filter_map(|event| match &event.change {
        Change::PostPublished(post) | Change::PostEdited(post) | Change::PostRemoved(post) => {
            post.section.is_some().then_some(post.id)
        }
        _ => None,
    });
    posts.collect()
}
