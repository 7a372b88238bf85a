use serde_json::json;

use super::{Forum, named, toy};
use crate::{
    budgets::{regulars, round_trips, within},
    support::ids,
};

const THREAD: [(&str, usize); 5] =
    [("football", 3), ("music", 2), ("rain", 1), ("compiler", 0), ("oolong", 0)];

#[tokio::test]
async fn each_reader_gets_their_own_order_and_anyone_else_gets_hot() {
    let forum = Forum::start().await;
    forum.fill(THREAD).await;
    let (site, hot) = (&forum.site, THREAD.map(|it| named(it.0)));
    let (drinker, coder) = (forum.reader_who_likes("drinker", "茶").await, site.user("coder"));
    coder.like(&forum.post).await;
    let lurker = site.user("lurker");
    lurker.post("/v1/me/reads", json!({ "comments": [forum.elsewhere("rain").await] })).await.ok();
    for (reader, first) in [(&drinker, "oolong"), (&coder, "compiler"), (&lurker, "rain")] {
        let order = forum.order(reader, "for_you").await;
        assert_eq!((&order[0], &order[1], order.len()), (&named(first), &hot[0], 5));
        assert_eq!(forum.order(reader, "hot").await, hot);
    }
    for reader in [&site.anonymous, &site.user("newcomer")] {
        assert_eq!(forum.order(reader, "for_you").await, hot);
    }

    for level in [1, 2, 0] {
        site.operator().put_json("/v1/admin/degrade", json!({ "level": level })).await.ok();
        assert_eq!(
            forum.order(&drinker, "for_you").await == forum.order(&drinker, "hot").await,
            level > 0
        );
    }
    let folder = tempfile::tempdir().unwrap();
    forum.install(&toy::file(folder.path(), 2)).await;
    assert_eq!(forum.order(&drinker, "for_you").await, hot, "another encoder's vectors were used");
    forum.install(&toy::file(folder.path(), 1)).await;
    assert_ne!(forum.order(&drinker, "for_you").await, hot);
    forum.run(&["encoder", "--off"]).await;
    assert_eq!(forum.order(&drinker, "for_you").await, hot);
}

#[tokio::test]
async fn pins_lead_and_mutes_removals_and_circles_hold() {
    let forum = Forum::start().await;
    forum.fill([("music", 1), ("tea", 0), ("茶", 0), ("rain", 0)]).await;
    let (site, reader) = (&forum.site, forum.reader_who_likes("reader", "oolong").await);
    let mut in_circle = Vec::new();
    for text in ["oolong", "goal"] {
        let comment =
            site.service().post(&forum.list(""), json!({ "text": text, "circle": "c" })).await.ok();
        in_circle.push(crate::support::id(&comment));
    }
    let pins = json!({ "pinned": [named("rain")] });
    site.operator().patch(&format!("/v1/posts/{}/thread", forum.post), pins).await.ok();
    reader.put("/v1/mutes/by%202").await.ok();
    site.operator().delete(&format!("/v1/comments/{}", named("茶"))).await.ok();
    assert_eq!(
        forum.order(&reader, "for_you").await,
        [named("rain"), in_circle[0].clone(), named("music"), in_circle[1].clone()]
    );
    assert_eq!(forum.order(&reader, "for_you&circle=c").await, in_circle);
}

#[tokio::test]
async fn paging_keeps_its_order_whatever_changes_meanwhile() {
    let forum = Forum::start().await;
    let words = ["music", "rain", "goal", "tea", "rust"];
    forum.fill((0..60).map(|n| (format!("{} {n}", words[n % 5]), usize::from(n % 4 == 0)))).await;
    let (site, reader) = (&forum.site, forum.reader_who_likes("reader", "茶").await);
    let (whole, path) = (forum.order(&reader, "for_you").await, forum.list("sort=for_you&limit=7"));
    let mut hot = forum.order(&reader, "hot").await;
    hot.retain(|id| !whole[..40].contains(id));
    assert_eq!(whole[40..], hot);

    let first = reader.get(&path).await.ok();
    let cursor = first["next_cursor"].as_str().unwrap().to_owned();
    assert!(cursor.len() < 2_000);
    reader.delete("/v1/me/interests").await.ok();
    reader.put(&format!("/v1/comments/{}/like", whole[59])).await.ok();
    site.drain().await;
    site.rank().await;
    assert_ne!(forum.order(&reader, "for_you").await, whole);
    site.operator().put_json("/v1/admin/degrade", json!({ "level": 1 })).await.ok();
    site.catch_up().await;
    let rest = reader.rest(&path, Some(cursor)).await;
    assert_eq!([ids(first["items"].as_array().unwrap()), ids(&rest)].concat(), whole);
}

#[tokio::test]
async fn a_long_thread_offers_its_hottest_and_its_newest_at_a_bounded_cost() {
    let forum = Forum::start().await;
    let text = |n| match n {
        30 | 399 => format!("tea {n}"),
        _ => format!("music {n}"),
    };
    forum.fill((0..400).map(|n| (text(n), usize::from(n >= 350)))).await;
    let (site, reader) = (&forum.site, forum.reader_who_likes("reader", "茶").await);
    site.catch_up().await;
    let path = forum.list("sort=for_you");
    let page = reader.get(&path).await.ok();
    let leading = ids(&page["items"].as_array().unwrap()[..2]);
    assert_eq!(leading, [named("tea 399"), named("tea 30")]);

    site.catch_up().await;

    within(
        "first for_you page, read units",
        &site.metered(reader.get(&path)).await["read_units"],
        1,
        45.0,
    );
    site.catch_up().await;
    let next = format!("{path}&cursor={}", page["next_cursor"].as_str().unwrap());
    within(
        "later for_you page, read units",
        &site.metered(reader.get(&next)).await["read_units"],
        1,
        45.0,
    );
}

#[tokio::test]
async fn the_first_page_of_an_ordinary_thread_takes_no_more_round_trips_than_hot() {
    let forum = Forum::with(crate::budgets::slow).await;
    forum.fill((0..25).map(|n| (format!("tea {n}"), usize::from(n < 3)))).await;
    let readers = regulars(&forum.site, 3).await;
    for reader in &readers {
        reader.like(&forum.post).await;
    }
    let reading = async |n: usize| {
        forum.site.catch_up().await;
        readers[n].get(&forum.list("sort=for_you")).await.ok();
    };
    let trips = round_trips(&forum.site, "comment-read", reading).await;
    within("for_you page, round trips", &trips, 1, 3.0);
    within(
        "for_you page, read units",
        &forum.site.metered(reading(0)).await["read_units"],
        1,
        45.0,
    );
}

#[tokio::test]
async fn budgets_of_a_first_page_for_a_reader_with_a_full_history() {
    let forum = Forum::start().await;
    let texts = Vec::from_iter((0..25).map(|n| format!("tea {n}")));
    forum.fill(texts.iter().map(|text| (text, 0))).await;
    let (reader, comments) =
        (forum.site.user("reader"), Vec::from_iter(texts.iter().map(|it| named(it))));
    for comment in &comments[..12] {
        reader.put(&format!("/v1/comments/{comment}/like")).await.ok();
    }
    reader.post("/v1/me/reads", json!({ "comments": comments[12..] })).await.ok();
    forum.site.rank().await;
    forum.site.catch_up().await;
    let meter = forum.site.metered(reader.get(&forum.list("sort=for_you"))).await;
    within("for_you page with 20 signals, read units", &meter["read_units"], 1, 45.0);
}
