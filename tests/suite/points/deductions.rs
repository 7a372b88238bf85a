use futures::future::join_all;
use serde_json::json;

use crate::support::{Reply, Site};

async fn adjust(site: &Site, key: &str, points: i64, day: Option<&str>) -> Reply {
    let adjustment = json!({ "user": "a", "points": points, "reason": "r", "day": day });
    site.operator().post_with_key("/v1/admin/points/adjustments", key, adjustment).await
}

#[tokio::test]
async fn deductions_never_take_more_than_a_user_has() {
    let site = Site::start().await;
    site.user("a").get("/v1/me").await.ok();
    adjust(&site, "gift", 599, None).await.ok();
    site.settle_on(11).await;

    let keys = ["1", "2", "3", "4"];
    let replies = join_all(keys.map(|key| adjust(&site, key, -500, None))).await;
    let accepted = Vec::from_iter(keys.iter().zip(&replies).filter(|(_, it)| it.status == 202));
    assert_eq!(accepted.len(), 1, "{replies:?}");
    adjust(&site, accepted[0].0, -500, None).await.ok();
    // It makes no difference whether the first is on its way, counted, or settled.
    for stage in 0..3 {
        let detail = adjust(&site, "5", -101, None).await.refused(409, "insufficient_points");
        assert!(detail.contains("has 100"), "{detail}");
        if stage == 0 { site.drain().await } else { site.settle_on(12).await }
    }

    // Today's gift is not in the total yet when a past day's deduction is.
    adjust(&site, "6", 50, None).await.ok();
    adjust(&site, "7", -150, Some("2030-06-11")).await.refused(409, "insufficient_points");
    adjust(&site, "8", -150, None).await.ok();
    site.settle_on(13).await;
    assert_eq!(site.total("a").await, 0);
}

#[tokio::test]
async fn a_late_deduction_takes_the_level_out_of_its_days_report() {
    let site = Site::start().await;
    site.user("a").get("/v1/me").await.ok();
    adjust(&site, "slip", 600, None).await.ok();
    site.settle_on(11).await;
    adjust(&site, "back", -590, Some("2030-06-10")).await.ok();
    site.settle_on(11).await;
    let [report] = &site.user("a").all("/v1/me/notifications").await[..] else { panic!("not one") };
    assert_eq!([&report["total"], &report["level"]], [11, 1]);
}
