//! Each comment's card. It lies in the row of the comment's counts, which is also its list entry.

use std::collections::{BTreeSet, HashMap};

use futures::future::try_join_all;
use jiff::Timestamp;
use serde::Deserialize;
use teahouse_domain::{
    CommentId, PostId,
    comments::{Comment, CommentCard},
};

use crate::{
    Backoff, CommentCounts, Commit, Edit, Position, Record, Result, Store, attribute,
    keys::{self, LIST_SK},
    number,
    posts::cards::CARD,
    record, string,
};

/// The version of the comment that the card was made from.
pub(crate) const CARD_VERSION: &str = "card_version";

#[derive(Debug, Clone, Default, Deserialize)]
pub struct CommentRow {
    /// Without a card, the comment is not published or is new, and must be read itself.
    pub card: Option<CommentCard>,
    #[serde(flatten)]
    pub counts: CommentCounts,
    list_sk: Option<Position>,
}

record!(CommentRow, "comment_counts", |id: CommentId| keys::comment(*id).derived());

impl CommentRow {
    pub fn created_at(&self) -> Option<Timestamp> {
        self.list_sk.as_ref()?.time()
    }
}

/// For each comment: its post, and the edit that writes its card unless a later one is there.
#[derive(Debug, Default)]
pub struct CardEdits(pub(crate) HashMap<CommentId, (PostId, Edit)>);

impl Store {
    /// Makes cards from the comments and their authors as they are now.
    pub async fn card_edits(&self, ids: &[CommentId]) -> Result<CardEdits> {
        let comments = self.versioned::<Comment>(ids).await?;
        let authors = comments.iter().map(|(comment, _)| comment.head.author.clone());
        let bylines = self.bylines(authors.collect()).await?;
        let mut edits = HashMap::new();
        for (comment, version) in comments {
            let head = &comment.head;
            let edit = Edit::of(CommentRow::TYPE)
                .if_below(CARD_VERSION, version + 1)
                .set(CARD_VERSION, number(version))
                .set(LIST_SK, string(Position::timed(head.created_at, head.id)));
            let edit = match CommentCard::of(&comment, bylines.get(&head.author).cloned()) {
                Some(card) => edit.set(CARD, attribute(CARD, &card)?),
                None => edit.remove(CARD),
            };
            edits.insert(head.id, (head.post_id, edit));
        }
        Ok(CardEdits(edits))
    }

    /// Rewrites these comments' cards, and tells the pollers of their threads.
    pub async fn refresh_comment_cards(&self, mut ids: Vec<CommentId>) -> Result<()> {
        let mut posts = BTreeSet::new();
        let mut backoff = Backoff::new();
        while !ids.is_empty() {
            let CardEdits(edits) = self.card_edits(&ids).await?;
            posts.extend(edits.values().map(|(post, _)| *post));
            let writes = edits.into_iter().map(|(id, (_, edit))| async move {
                let commit = self.apply(&CommentRow::key(&id), edit).await;
                commit.map(|commit| (commit == Commit::Stale).then_some(id))
            });
            ids = try_join_all(writes).await?.into_iter().flatten().collect();
            if !ids.is_empty() {
                backoff.wait("a comment kept changing").await?;
            }
        }
        self.note_threads_changed(&Vec::from_iter(posts)).await
    }
}
