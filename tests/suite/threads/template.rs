use serde_json::{Value, json};

use crate::template::{template, template_with};

#[test]
fn what_costs_extra_is_made_only_when_asked_for() {
    let everything = [
        ("CdnSecret", "secret"),
        ("ClientRequestsPerMinute", "600"),
        ("Dashboard", "true"),
        ("WarmWriteUnits", "9000"),
        ("CommentConcurrency", "200"),
    ];
    let (plain, full) = (template(), template_with(&everything));
    for part in [
        "Cdn",
        "ClientLimit",
        "CommentsDashboard",
        "ReactionsTable/Properties/WarmThroughput",
        "ReactionViewsTable/Properties/GlobalSecondaryIndexes/0/WarmThroughput",
        "CommentSubmitFunction/Properties/ReservedConcurrentExecutions",
    ] {
        let has = |template: &Value| template.pointer(&format!("/Resources/{part}")).is_some();
        assert_eq!((has(&plain), has(&full)), (false, true), "{part}");
    }

    assert!(!template_with(&[("Alarms", "false")]).to_string().contains("CloudWatch::Alarm"));

    let detailed = |it: &Value| {
        it["Globals"]["Function"]["Environment"]["Variables"]["DETAILED_METRICS"].clone()
    };
    assert_eq!([&plain, &full].map(detailed), ["false", "true"]);
    let dashboard = full["Resources"]["CommentsDashboard"]["Properties"]["DashboardBody"].as_str();
    let dashboard = serde_json::from_str::<Value>(dashboard.unwrap()).unwrap().to_string();
    for metric in [
        "CommentAccepted",
        "CommentVisibleAfter",
        "CommentCacheHit",
        "HotCommentsLag",
        "ReviewBacklog",
    ] {
        assert!(dashboard.contains(metric), "{metric}");
    }
}

#[test]
fn the_cdn_keeps_only_what_asks_to_be_kept_and_every_route_is_behind_it() {
    let template = template_with(&[("CdnSecret", "secret")]);
    let properties = |name: &str| &template["Resources"][name]["Properties"];
    let policy = &properties("CdnCachePolicy")["CachePolicyConfig"];
    assert_eq!(["MinTTL", "DefaultTTL", "MaxTTL"].map(|ttl| &policy[ttl]), [0, 0, 1]);
    let key = &policy["ParametersInCacheKeyAndForwardedToOrigin"];
    assert!(key["HeadersConfig"]["Headers"].as_array().unwrap().contains(&json!("Authorization")));
    assert_eq!(key["QueryStringsConfig"]["QueryStringBehavior"], "all");
    assert_eq!(
        properties("Cdn")["DistributionConfig"]["Origins"][0]["OriginCustomHeaders"],
        json!([{ "HeaderName": "x-origin-secret", "HeaderValue": "secret" }])
    );
    for (name, resource) in template["Resources"].as_object().unwrap() {
        // The console is static files, the same for everyone.
        if resource["Properties"]["Events"].to_string().contains("HttpApi")
            && name != "ConsoleFunction"
        {
            assert_eq!(
                properties(name)["Environment"]["Variables"]["ORIGIN_SECRET"],
                "secret",
                "{name}"
            );
        }
    }
}
