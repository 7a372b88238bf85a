use serde_json::json;

use super::*;
use crate::support::ids;

#[tokio::test]
async fn a_preview_gives_moves_and_parts_and_stores_nothing() {
    let site = two_posts(Site::start().await).await;
    let (operator, path) = (site.operator(), format!("{RANKING}/preview?limit=1"));
    let ask = || operator.post(&path, json!({ "comment_weight": 30 }));
    assert_eq!(site.metered(ask()).await["write_units"], 0.0);
    let preview = ask().await.ok();
    let shown = [&preview["items"][0], &preview["leaving"][0]];
    assert_eq!(column(shown, "/label"), json!(HEATED));
    assert_eq!((column(shown, "/place"), column(shown, "/move")), (json!([1, 2]), json!([1, -1])));
    assert_eq!(column(shown, "/parts/from_comments"), json!([60.0, 0.0]));
    assert_near(&shown[0]["parts"]["decay"], 0.95_f64.powi(3));
    assert_near(&shown[0]["score"], 60.0 * 0.95_f64.powi(3));
    assert_eq!(preview["leaps"][0]["field"], "comment_weight");
    assert_eq!(order(&site, TEA).await, CALM);

    operator.post(&path, json!({ "decay_base": 2 })).await.refused(422, "invalid_weight");
    act(&operator, format!("{RANKING}/preview?limit=1001")).await.refused(400, "invalid_query");
}

#[tokio::test]
async fn a_preview_is_the_list_that_the_change_then_gives() {
    let (site, mut dice) = (Site::start().await, fastrand::Rng::with_seed(1));
    for section in ["tea", "city"] {
        let row = |n: i64| {
            (format!("{}/{section}{n}", n % 25), n * 7 + 3, dice.i32(0..9), dice.i32(0..2))
        };
        stock(&site, section, (0..40).map(row)).await;
    }
    let operator = site.operator();
    for (path, list, draft) in [
        (RANKING, TEA, json!({ "comment_weight": 8, "new_post_floor": 9 })),
        (
            DEFAULT,
            "/v1/feed",
            json!({ "decay_base": 0.87, "like_weight": 3, "new_post_places": 4 }),
        ),
    ] {
        // Sections decay at different rates, so both rankings must be at one time.
        let now = site.now().await.to_string();
        let preview =
            operator.post(&format!("{path}/preview?limit=1000"), draft.clone()).await.ok();
        let items = preview["items"].as_array().unwrap();
        assert!(items.iter().any(|item| item["placed_by"] == "turn"));
        site.set_clock(&now).await;
        operator.post(path, draft).await.ok();
        site.drain().await;
        assert_eq!(ids(&operator.all(&format!("{list}?limit=100")).await), ids(items), "{list}");
    }
}
