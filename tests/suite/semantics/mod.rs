//! The sentence encoder, and what is built on its vectors.

mod fetch;
mod for_you;
mod interests;
mod published_model;
mod screening;
mod topics;
mod toy;

use std::path::Path;

use serde_json::{Value, json};
use teahouse_domain::{CommentId, PostId};
use teahouse_local::Options;

use crate::support::{Caller, Site, ids};

/// One post on a site that has `embed`.
struct Forum {
    site: Site,
    post: String,
}

/// The ID of the comment that [`Forum::fill`] made of `text`.
fn named(text: &str) -> String {
    CommentId::for_external(&text.parse().unwrap()).to_string()
}

impl Forum {
    async fn without_encoder(adjust: impl FnOnce(&mut Options)) -> Self {
        let site = Site::with(|options| {
            options.embeddings = true;
            adjust(options);
        });
        let site = site.await;
        site.import([json!({ "type": "post", "external_id": "post", "author": "poster",
            "text": "rust", "created_at": "2030-06-01T00:00:00Z" })])
            .await;
        Self { site, post: PostId::for_external(&"post".parse().unwrap()).to_string() }
    }

    async fn with(adjust: impl FnOnce(&mut Options)) -> Self {
        let (forum, folder) = (Self::without_encoder(adjust).await, tempfile::tempdir().unwrap());
        forum.install(&toy::file(folder.path(), 1)).await;
        forum
    }

    async fn start() -> Self {
        Self::with(|_| {}).await
    }

    async fn run(&self, arguments: &[&str]) -> String {
        self.site.command(&self.site.operator(), &[&["model"], arguments].concat()).await.unwrap()
    }

    async fn install(&self, encoder: &Path) -> String {
        self.run(&["encoder", encoder.to_str().unwrap()]).await
    }

    /// Top-level comments, the newest first, each with its number of likes.
    async fn fill(&self, comments: impl IntoIterator<Item = (impl ToString, usize)>) {
        let (mut records, noon) =
            (Vec::new(), "2030-06-10T12:00:00Z".parse::<jiff::Timestamp>().unwrap());
        for ((text, likes), age) in comments.into_iter().zip(1..) {
            let (text, at) = (text.to_string(), noon - jiff::SignedDuration::from_secs(age));
            records.push(json!({ "type": "comment", "external_id": text, "on": { "post": "post" },
                "author": format!("by {age}"), "text": text, "created_at": at }));
            records.extend((0..likes).map(|n| {
                json!({ "type": "like", "user": format!("fan{n}"), "on": { "comment": text }, "created_at": noon })
            }));
        }
        self.site.import(records).await;
        self.site.drain().await;
        self.site.rank().await;
    }

    /// A published comment under another post.
    async fn elsewhere(&self, text: &str) -> String {
        let post = self.site.service().write("elsewhere").await;
        self.site.drain().await;
        let comment = self.site.service().comment(&post, None, text).await;
        self.site.drain().await;
        comment
    }

    async fn reader_who_likes(&self, user: &str, text: &str) -> Caller {
        let reader = self.site.user(user);
        reader.put(&format!("/v1/comments/{}/like", self.elsewhere(text).await)).await.ok();
        reader
    }

    fn list(&self, query: &str) -> String {
        format!("/v1/posts/{}/comments?{query}", self.post)
    }

    async fn order(&self, reader: &Caller, sort: &str) -> Vec<String> {
        self.site.catch_up().await;
        ids(&reader.all(&self.list(&format!("sort={sort}"))).await)
    }

    async fn set_topics(&self, topics: Value) {
        self.site.operator().put_json("/v1/admin/topics", json!({ "topics": topics })).await.ok();
    }

    async fn topics_of(&self, comment: &str) -> Value {
        self.site.catch_up().await;
        self.site.anonymous.get(&format!("/v1/comments/{comment}")).await.ok()["topics"].clone()
    }

    async fn rows_of_type(&self, kind: &str) -> Vec<Value> {
        self.site.drain().await;
        let rows = self.site.rows().await.into_iter().map(|(_, row)| row);
        rows.filter(|row| row["type"]["S"] == kind).collect()
    }
}
