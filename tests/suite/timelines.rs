use crate::support::{Site, ids};

#[tokio::test]
async fn a_timeline_has_own_and_followed_posts_newest_first() {
    let site = Site::start().await;
    let (reader, author) = (site.user("reader"), site.user("author"));
    let earlier = author.write("before the follow").await;
    site.drain().await;
    reader.follow("author").await;
    let own = reader.write("mine").await;
    site.user("stranger").write("not followed").await;
    let later = author.write("after the follow").await;
    site.drain().await;
    assert_eq!(ids(&reader.all("/v1/timeline?limit=2").await), [later, own.clone(), earlier]);

    reader.unfollow("author").await;
    assert_eq!(ids(&reader.all("/v1/timeline").await), [own]);
}
