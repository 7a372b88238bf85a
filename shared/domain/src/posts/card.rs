//! Cards: the light copies of posts that feeds read.

use serde::{Deserialize, Serialize};

use super::{Post, PostBody};
use crate::{Content, Status, text};

/// This keeps a card with a usual title and attachments within one 4 KB read.
pub const EXCERPT_BYTES: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The public part of the post, or `None` while it is not published.
    pub post: Option<Post>,
    pub text_truncated: bool,
}

impl Card {
    pub fn of(post: &Post) -> Self {
        let Some(body) = post.content.public_body() else {
            return Self { post: None, text_truncated: false };
        };
        let excerpt = body.text.as_deref().map(|whole| text::beginning(whole, EXCERPT_BYTES));
        let light = PostBody {
            title: body.title.clone(),
            text: excerpt.map(str::to_owned),
            attachments: body.attachments.clone(),
            custom: body.custom.clone(),
        };
        let content = Content::new(Status::Published, light);
        let post = Post {
            external_id: post.external_id.clone(),
            url: post.url.clone(),
            ..Post::new(post.head.clone(), content, post.request.clone())
        };
        Self { post: Some(post), text_truncated: excerpt != body.text.as_deref() }
    }
}
