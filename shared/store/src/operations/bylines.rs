//! Rewrites the cards of an author whose byline has changed, a page at a time.

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};
use teahouse_domain::UserId;

use crate::{Listing, Position, Result, Store};

/// A post can be 400 KB.
const CARDS_PER_PAGE: usize = 25;

/// The list that is being rewritten, and the position in it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum BylineCursor {
    Posts(Option<Position>),
    Comments(Option<Position>),
}

impl Store {
    /// Rewrites one page. Returns how many cards it had, and where to continue.
    pub async fn rewrite_bylines(
        &self,
        author: &UserId,
        cursor: BylineCursor,
    ) -> Result<(usize, Option<BylineCursor>)> {
        match cursor {
            BylineCursor::Posts(after) => {
                let slice = self
                    .list(&Listing::ever_posted_by(author), after.as_ref(), CARDS_PER_PAGE)
                    .await?;
                try_join_all(slice.values().into_iter().map(|id| self.refresh_post_card(id)))
                    .await?;
                if !slice.entries.is_empty() {
                    self.note_posts_changed().await?;
                }
                let next = slice.resume_after.map(|after| BylineCursor::Posts(Some(after)));
                Ok((slice.entries.len(), next.or(Some(BylineCursor::Comments(None)))))
            }
            BylineCursor::Comments(after) => {
                let slice = self
                    .list(&Listing::comments_by(author), after.as_ref(), CARDS_PER_PAGE)
                    .await?;
                self.refresh_comment_cards(slice.values()).await?;
                Ok((
                    slice.entries.len(),
                    slice.resume_after.map(|it| BylineCursor::Comments(Some(it))),
                ))
            }
        }
    }
}
