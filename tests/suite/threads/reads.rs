use reqwest::Method;
use serde_json::json;

use super::{Story, answer, named, remark};
use crate::support::{Reply, Site, ids, texts};

#[tokio::test]
async fn an_anonymous_page_can_be_cached_and_revalidated_and_a_signed_in_one_is_private() {
    let story = Story::start().await;
    story.import([remark("first", 5)]).await;
    let get = |tags: String| {
        Reply::to(
            story.site.anonymous.request(Method::GET, &story.list).header("if-none-match", tags),
        )
    };
    let page = story.site.anonymous.get(&story.list).await;
    assert_eq!(page.headers["cache-control"], "public, max-age=1, stale-if-error=0");
    assert!(
        page.headers
            .get_all("vary")
            .iter()
            .any(|it| it.to_str().unwrap().contains("authorization"))
    );
    let tag = page.headers["etag"].to_str().unwrap();
    story.site.catch_up().await;
    for known in [tag.to_owned(), format!("\"other\", W/{tag}")] {
        let unchanged = get(known).await;
        assert_eq!((unchanged.status, &unchanged.headers["etag"]), (304, &page.headers["etag"]));
    }
    story.import([remark("second", 1)]).await;
    assert_eq!(get(tag.to_owned()).await.ok()["items"][0]["text"], "second");

    let absent = format!("/v1/comments/{}", named("absent"));
    for caller in [story.site.user("a"), story.site.with_token("bad")] {
        for path in [&story.list, &absent, "/v1/timeline"] {
            let answer = caller.get(path).await;
            assert_eq!(answer.headers["cache-control"], "private, no-store", "{path}");
        }
    }
}

#[tokio::test]
async fn a_malformed_id_costs_no_read_and_an_absent_one_is_looked_for_once() {
    let story = Story::start().await;
    let (post, comment) = (format!("p_{}", "0".repeat(24)), named("absent"));
    let reader = &story.site.anonymous;
    // A list reads the site's state and settings beside its post, which saves a round trip.
    for (path, id, units) in [
        ("/v1/posts/{}/comments?sort=hot", &post, 3.5),
        ("/v1/posts/{}/thread", &post, 3.5),
        ("/v1/posts/{}/circles", &post, 3.5),
        ("/v1/comments/{}", &comment, 1.5),
        ("/v1/comments/{}/context", &comment, 1.5),
        ("/v1/comments/{}/replies", &comment, 2.5),
    ] {
        story.site.catch_up().await;
        let now = story.site.now().await.to_string();
        let cost = async |id: &str| {
            story.site.set_clock(&now).await;
            let missing =
                async { assert_eq!(reader.get(&path.replace("{}", id)).await.status, 404) };
            story.site.metered(missing).await["read_units"].as_f64().unwrap()
        };
        assert_eq!(cost("nonsense").await, 0.0, "{path}");
        // This also reads the degrade level, as any request does once in three seconds.
        assert_eq!(cost(id).await, units, "{path}");
        assert_eq!(cost(id).await, 0.0, "{path}");
    }
}

#[tokio::test]
async fn one_call_gives_a_post_with_its_comments_and_another_the_viewers_part() {
    let story = Story::start().await;
    story
        .import([
            remark("liked", 3),
            remark("muted", 2),
            remark("blocker", 1),
            answer("re", "liked", 1),
        ])
        .await;
    let user = story.site.user("a");
    user.put(&format!("/v1/comments/{}/like", named("re"))).await.ok();
    user.like(&story.post).await;
    user.put("/v1/mutes/by%20muted").await.ok();
    story.site.user("by blocker").put("/v1/blocks/a").await.ok();
    story.site.catch_up().await;

    let thread = format!("/v1/posts/{}/thread?replies=1&sort=old", story.post);
    let thread = story.site.anonymous.get(&thread).await.ok();
    assert_eq!(
        (&thread["post"]["text"], &thread["post"]["comment_count"]),
        (&json!("story"), &json!(4))
    );
    assert_eq!(
        texts(thread["comments"]["items"].as_array().unwrap()),
        ["liked", "muted", "blocker"]
    );
    assert_eq!(thread["comments"]["items"][0]["replies"]["items"][0]["text"], "re");
    assert_eq!(texts(&user.all(&story.list).await), ["liked"]);

    let own = user.comment(&story.post, None, "mine").await;
    let path = format!("/v1/posts/{}/viewer-state?comments=", story.post);
    let all = ["liked", "muted", "blocker", "re", "absent"].map(named).join(",");
    let state = user.get(&format!("{path}{all}")).await.ok();
    assert_eq!(state["liked"], json!([named("re"), story.post]));
    assert_eq!(state["hidden"], json!(["muted", "blocker"].map(named)));
    assert_eq!(ids(state["own"]["items"].as_array().unwrap()), [own]);
    for bad in ["c_1".to_owned(), vec![named("re"); 201].join(",")] {
        user.get(&format!("{path}{bad}")).await.refused(400, "invalid_query");
    }
}

#[tokio::test]
async fn a_busy_thread_is_shared_by_signed_in_readers_but_their_own_part_is_not() {
    let story = Story::start().await;
    story.import((0..20).map(|n| remark(n, 30 - n))).await;
    let reader = story.site.user("a");
    let mut costs = Vec::new();
    for _ in 0..100 {
        // The clock is held back, so that a machine of any speed makes a rush.
        story.site.set_clock("2030-06-10T13:00:00Z").await;
        costs.push(
            story.site.metered(reader.get(&story.list)).await["read_units"].as_f64().unwrap(),
        );
    }
    let least = costs.iter().copied().fold(f64::MAX, f64::min);
    assert!(least <= costs[1] / 2.0, "{costs:?}");

    reader.put("/v1/mutes/by%2019").await.ok();
    let own = reader.comment(&story.post, None, "mine").await;
    assert_eq!(ids(&reader.all(&story.list).await)[..2], [own, named(18)]);
    story.remove(&named(18)).await;
    story.site.catch_up().await;
    assert!(!ids(&reader.all(&story.list).await).contains(&named(18)));
}

#[tokio::test]
async fn behind_a_cdn_the_origin_answers_only_the_cdn() {
    let secret = "s".repeat(32);
    let site = Site::with(|options| options.cdn_secret = secret.clone()).await;
    for path in ["/healthz", "/v1/feed", "/v1/me", "/v1/me/comments"] {
        let get = |given: &str| {
            site.user("a").request(Method::GET, path).header("x-origin-secret", given)
        };
        site.user("a").get(path).await.refused(403, "origin_closed");
        Reply::to(get("wrong")).await.refused(403, "origin_closed");
        Reply::to(get(&secret)).await.ok();
    }
}
