use serde_json::json;

use crate::support::{Site, id, ids};

#[tokio::test]
async fn a_share_carries_the_original_as_it_is_now_and_never_outlives_it() {
    let site = Site::start().await;
    let (author, sharer, reader) = (site.user("author"), site.user("sharer"), site.user("reader"));
    reader.follow("sharer").await;
    let original = author.write("first").await;
    let path = format!("/v1/posts/{original}");
    site.drain().await;
    let bare = sharer.post("/v1/posts", json!({ "share_of": original })).await.ok();
    assert_eq!(bare["shared"]["text"], "first");
    let quote =
        sharer.post("/v1/posts", json!({ "share_of": original, "text": "look" })).await.ok();
    let (bare, quote) = (id(&bare), id(&quote));
    author.patch(&path, json!({ "text": "second" })).await.ok();
    site.drain().await;

    let timeline = reader.all("/v1/timeline").await;
    assert_eq!(ids(&timeline), [quote.as_str(), &bare]);
    for shared in timeline.iter().map(|post| &post["shared"]) {
        assert_eq!((&shared["text"], &shared["share_count"]), (&json!("second"), &json!(2)));
    }
    for (shared, passed_on) in [(&bare, &original), (&quote, &quote)] {
        let again = author.post("/v1/posts", json!({ "share_of": shared })).await.ok();
        assert_eq!(again["share_of"], *passed_on);
    }

    let only_the_quote_remains = async || {
        let timeline = reader.all("/v1/timeline").await;
        assert_eq!((ids(&timeline), &timeline[0]["shared"]), (vec![quote.clone()], &json!(null)));
    };
    author.put("/v1/blocks/reader").await.ok();
    only_the_quote_remains().await;
    reader.post("/v1/posts", json!({ "share_of": bare })).await.refused(403, "blocked");
    author.delete("/v1/blocks/reader").await.ok();
    author.delete(&path).await.ok();
    only_the_quote_remains().await;
    assert_eq!(reader.read_post(&bare).await["shared"], json!(null));
    for gone in [&original, &bare] {
        reader
            .post("/v1/posts", json!({ "share_of": gone }))
            .await
            .refused(404, "original_not_found");
    }
}

#[tokio::test]
async fn a_share_is_counted_and_earns_only_while_it_stands() {
    let site = Site::start().await;
    let (author, sharer) = (site.user("author"), site.user("sharer"));
    let original = author.write("t").await;
    site.drain().await;
    let body = json!({ "share_of": original });
    author.post("/v1/posts", body.clone()).await.ok();
    let share = id(&sharer.post_with_key("/v1/posts", "k", body.clone()).await.ok());
    assert_eq!(id(&sharer.post_with_key("/v1/posts", "k", body).await.ok()), share);
    let standing = async || {
        site.drain().await;
        let today =
            async |user: &str| site.user(user).get("/v1/me/points").await.ok()["today"].clone();
        json!([
            author.read_post(&original).await["share_count"],
            today("author").await,
            today("sharer").await
        ])
    };
    assert_eq!(standing().await, json!([2, 6, 2]));
    sharer.delete(&format!("/v1/posts/{share}")).await.ok();
    assert_eq!(standing().await, json!([1, 6, 1]));
}

#[tokio::test]
async fn a_bare_share_is_made_once_for_as_long_as_it_stands() {
    let site = Site::start().await;
    let (sharer, reader) = (site.user("sharer"), site.user("reader"));
    let original = site.user("author").write("t").await;
    reader.follow("sharer").await;
    site.drain().await;
    let share = async |key: &str| {
        id(&sharer.post_with_key("/v1/posts", key, json!({ "share_of": original })).await.ok())
    };
    let shown = async || {
        site.drain().await;
        (
            ids(&reader.all("/v1/timeline").await),
            reader.read_post(&original).await["share_count"].clone(),
        )
    };
    let (first, second, third) = tokio::join!(share("a"), share("b"), share("c"));
    assert_eq!([&second, &third, &share("d").await], [&first; 3]);
    assert_eq!(shown().await, (vec![first.clone()], json!(1)));

    let quote =
        id(&sharer.post("/v1/posts", json!({ "share_of": original, "text": "look" })).await.ok());
    let quote_path = format!("/v1/posts/{quote}");
    sharer.patch(&quote_path, json!({ "text": null })).await.refused(409, "already_shared");
    sharer.delete(&quote_path).await.ok();

    // A late retry does not bring back what was deleted, and a new request shares again.
    sharer.delete(&format!("/v1/posts/{first}")).await.ok();
    assert_eq!([share("a").await, share("d").await], [first.clone(), first]);
    assert_eq!(shown().await, (vec![], json!(0)));
    let again = share("e").await;
    assert_eq!(shown().await, (vec![again], json!(1)));
    site.verified().await;
}
