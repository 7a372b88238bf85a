//! A circle's name is its author's text, like the comment that opens it.

use serde_json::json;

use crate::support::{Site, id};

#[tokio::test]
async fn the_model_reads_a_circles_name_by_itself() {
    let site = Site::start().await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    let text = "Thank you for the report. I tried the second method at home, and it worked well.";
    let circles = [
        ("stupid-fucking-bitch", "held"),
        ("黑人都是垃圾滚出去", "held"),
        ("shanghai", "published"),
        ("上海", "published"),
        ("河南", "published"),
        ("东北", "published"),
    ];
    for (circle, status) in circles {
        let comment = json!({ "text": text, "circle": circle });
        let path = format!("/v1/posts/{post}/comments");
        let case = site.case(&id(&site.user(circle).post(&path, comment).await.ok())).await;
        assert_eq!([&case["status"], &case["circle"]], [status, circle]);
    }
}

#[tokio::test]
async fn once_a_moderator_has_let_a_circle_open_its_name_holds_nothing() {
    let site = Site::start().await;
    let list = format!("/v1/posts/{}/comments", site.user("author").write("t").await);
    site.drain().await;
    let comment = json!({ "text": "A good report.", "circle": "女性" });
    let first = id(&site.user("a").post(&list, comment.clone()).await.ok());
    assert_eq!(site.status(&first).await, "held");
    site.decide(&first, 1, None).await;
    let second = id(&site.user("b").post(&list, comment).await.ok());
    assert_eq!(site.status(&second).await, "published");
}

#[tokio::test]
async fn a_tombstone_does_not_name_its_circle_and_stays_in_its_list() {
    let site = Site::start().await;
    let post = site.user("author").write("t").await;
    site.drain().await;
    let list = format!("/v1/posts/{post}/comments");
    let top = id(&site.user("a").post(&list, json!({ "text": "t", "circle": "here" })).await.ok());
    site.drain().await;
    site.user("b").comment(&post, Some(&top), "t").await;
    site.drain().await;
    site.moderator().delete(&format!("/v1/comments/{top}")).await.ok();
    site.catch_up().await;

    for path in [list.clone(), format!("{list}?circle=here")] {
        let tombstone = &site.anonymous.all(&path).await[0];
        assert_eq!(json!([tombstone["id"], tombstone["circle"]]), json!([top, null]));
    }
}
