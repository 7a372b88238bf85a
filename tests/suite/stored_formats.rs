//! Rows as version 0.1.0 stored them, where today's are different.

use serde_json::{Value, json};

use crate::support::{Site, id, ids, texts};

impl Site {
    /// Changes a row behind the product's back.
    pub async fn rewrite_row(&self, pk: &str, change: impl FnOnce(&mut Value)) {
        let rows = self.rows().await;
        let (table, mut row) = rows.into_iter().find(|(_, row)| row["pk"]["S"] == pk).unwrap();
        change(&mut row);
        self.dynamodb("PutItem", json!({ "TableName": table, "Item": row })).await;
    }
}

#[tokio::test]
async fn reports_that_stand_in_an_items_review_outlast_an_edit() {
    let site = Site::start().await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    site.user("a").post("/v1/reports", json!({ "item": post, "category": "spam" })).await.ok();
    site.drain().await;
    let as_review = |row: &mut Value| {
        let content = row["content"]["M"].as_object_mut().unwrap();
        let reports = content.remove("reported").unwrap();
        content.insert("review".to_owned(), reports);
    };
    site.rewrite_row(&format!("post#{post}"), as_review).await;

    site.user("author").patch(&format!("/v1/posts/{post}"), json!({ "text": "u" })).await.ok();
    site.drain().await;
    assert_eq!(ids(&site.operator().all("/v1/admin/moderation/queue").await), [post]);
}

#[tokio::test]
async fn of_the_posts_that_an_erasure_emptied_only_articles_keep_their_threads() {
    let site = Site::start().await;
    let article = json!({ "url": "https://news.example/tea", "title": "Tea" });
    let bound = id(&site.service().put_json("/v1/threads", article.clone()).await.ok());
    let members = site.user("author").write("t").await;
    site.drain().await;
    for post in [&bound, &members] {
        site.user("a").comment(post, None, "first").await;
        site.operator().delete(&format!("/v1/posts/{post}")).await.ok();
        site.drain().await;
        let as_emptied = |row: &mut Value| {
            row["content"]["M"].as_object_mut().unwrap().remove("restorable_until");
            row.as_object_mut().unwrap().remove("url");
            row["keeps_thread"] = json!({ "BOOL": true });
        };
        site.rewrite_row(&format!("post#{post}"), as_emptied).await;
    }
    site.catch_up().await;
    let comments = |post: &str| format!("/v1/posts/{post}/comments");
    site.anonymous.get(&comments(&members)).await.refused(404, "post_not_found");
    assert_eq!(texts(&site.anonymous.all(&comments(&bound)).await), ["first"]);

    // Binding it again gives it back its title, and it takes comments.
    assert_eq!(site.service().put_json("/v1/threads", article).await.ok()["title"], "Tea");
    site.user("b").comment(&bound, None, "second").await;
    site.catch_up().await;
    assert_eq!(texts(&site.anonymous.all(&comments(&bound)).await), ["second", "first"]);
}
