use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use teahouse_domain::ranking::{
    Weights,
    fit::{Fit, History, PastPost},
};

use crate::support::{Site, teahouse};

const AHEAD: SignedDuration = SignedDuration::from_hours(6);

fn hours(count: i64) -> Timestamp {
    "2030-05-01T00:00:00Z".parse::<Timestamp>().unwrap() + SignedDuration::from_hours(count)
}

/// A post every five hours. One kind gets a burst of one reaction and no more; the other gets the
/// other reaction for a day.
fn post(number: u32, likes_last: bool) -> PastPost {
    let at = i64::from(number) * 5;
    let (lasting, burst) = match number.is_multiple_of(3) {
        true => (Vec::from_iter((0..6).map(|n| hours(at + 4 * n))), Vec::new()),
        false => (Vec::new(), vec![hours(at); 2]),
    };
    let (likes, comments) = if likes_last { (lasting, burst) } else { (burst, lasting) };
    PastPost {
        id: teahouse_domain::PostId::for_external(&number.to_string().parse().unwrap()),
        author: "a".parse().unwrap(),
        created_at: hours(at),
        likes,
        comments,
    }
}

fn fit(likes_last: impl Fn(u32) -> bool) -> Fit {
    let history = History::new((0..=60).map(|n| post(n, likes_last(n))).collect(), AHEAD);
    history.fit(Weights::default(), SignedDuration::MAX / 2).unwrap()
}

fn gain(scores: &[[f64; 2]]) -> f64 {
    scores.iter().map(|[current, proposed]| proposed - current).sum()
}

#[test]
fn the_signal_that_foretells_attention_is_weighted_up_and_later_data_only_judges() {
    let (by_likes, by_comments) = (fit(|_| true), fit(|_| false));
    assert!(
        by_likes.proposed.like_weight > by_likes.proposed.comment_weight
            && gain(&by_likes.later) > 0.0
    );
    assert!(by_comments.proposed.like_weight < by_comments.proposed.comment_weight);

    let turned = fit(|number| number <= 42);
    assert_eq!((turned.split, turned.proposed), (hours(210), by_likes.proposed));
    assert!(gain(&turned.earlier) > 0.0 && gain(&turned.later) < 0.0);
}

#[tokio::test]
async fn the_command_gives_a_draft_for_a_preview_and_an_experiment_and_changes_nothing() {
    let (site, mut records) = (Site::start().await, Vec::new());
    for section in ["tea", "quiet"] {
        site.add_section(section).await;
    }
    for number in 0..30 {
        let (PastPost { created_at, likes, comments, .. }, name) =
            (post(number, true), number.to_string());
        records.push(json!({ "type": "post", "external_id": name, "section": "tea", "author": "a", "text": "t", "created_at": created_at }));
        records.extend(likes.iter().zip(0..).map(|(at, n)| json!({ "type": "like", "user": format!("u{n}"), "on": { "post": name }, "created_at": at })));
        records.extend(comments.iter().zip(0..).map(|(at, n)| {
            json!({ "type": "comment", "external_id": format!("{name}/{n}"), "author": "b", "text": "t", "on": { "post": name }, "created_at": at })
        }));
    }
    site.import(records).await;
    let (operator, path) = (site.operator(), "/v1/admin/sections/tea");
    let mut command = teahouse(&[
        "ranking",
        "fit",
        "tea",
        "--url",
        site.url(),
        "--token",
        operator.token.as_ref().unwrap(),
    ]);
    let output = command.output().await.unwrap();
    let report = String::from_utf8(output.stderr).unwrap();
    assert!(
        report.contains("| Current | 1 | 3 | 0.95 |") && report.contains("try the draft"),
        "{report}"
    );
    let draft: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(draft["like_weight"].as_f64() > draft["comment_weight"].as_f64(), "{draft}");
    assert!(operator.all(&format!("{path}/ranking/versions")).await.is_empty());

    let preview = operator.post(&format!("{path}/ranking/preview"), draft.clone()).await.ok();
    assert_eq!(preview["weights"]["comment_weight"], draft["comment_weight"]);
    let variants =
        json!({ "variants": [{ "name": "current" }, { "name": "fitted", "weights": draft }] });
    operator.post(&format!("{path}/experiments"), variants).await.ok();
    for (section, cause) in [("quiet", "too little history"), ("absent", "no section")] {
        let error = site.command(&operator, &["ranking", "fit", section]).await.unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
