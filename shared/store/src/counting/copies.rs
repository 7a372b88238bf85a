//! Passes changed counts on to the rows that copy them: cards, and the logs that ranking reads.

use std::collections::BTreeSet;

use teahouse_domain::{
    CommentId, PostId, Target,
    comments::TopComment,
    counting::{CountedFact, FactState},
};

use crate::{Read, Result, Store, comments::CommentRow};

impl Store {
    /// Runs once these states have been counted. It reads the stored counts, so it can be repeated.
    pub async fn copy_counts(&self, states: &[&FactState]) -> Result<()> {
        let mut posts = BTreeSet::<PostId>::new();
        let mut liked_replies = Vec::<CommentId>::new();
        for state in states {
            match &state.subject {
                CountedFact::Post(post) => posts.extend(post.shares.as_ref().map(|it| it.id)),
                CountedFact::Comment(comment) => posts.extend([comment.post_id]),
                CountedFact::Like(like) => match (like.target, &like.top_comment) {
                    (Target::Post(post), _) | (_, &Some(TopComment { post_id: post, .. })) => {
                        posts.insert(post);
                    }
                    (Target::Comment(reply), None) => liked_replies.push(reply),
                },
                CountedFact::Follow(_) | CountedFact::Grant(_) => {}
            }
        }
        let reranked = Vec::from_iter(states.iter().filter_map(|state| state.reranked_comment()));
        let (replies, ()) = tokio::try_join!(
            self.get_many::<CommentRow>(&liked_replies, Read::Strong),
            self.log_engagement(&reranked),
        )?;
        posts.extend(replies.into_values().filter_map(|row| Some(row.card?.post)));
        self.note_threads_changed(&Vec::from_iter(posts)).await
    }
}
