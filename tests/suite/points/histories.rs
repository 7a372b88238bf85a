//! Random histories across daylight-saving changes, with repeats, reordering and workers that die.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp, ToSpan, civil::Date, tz::TimeZone};
use serde_json::json;

use super::{RUNS, archive, sum};
use crate::support::{Site, id, seeds};

const USERS: [&str; 4] = ["a", "b", "c#2030-01-01#", "阿毛"];
/// Each starts two days before a day of 23 or 25 hours. Santiago's has no midnight.
const ZONES: [(&str, &str); 3] = [
    ("America/New_York", "2030-03-08T12:30:00Z"),
    ("America/Santiago", "2030-09-06T12:30:00Z"),
    ("Europe/Berlin", "2030-10-25T12:30:00Z"),
];

struct Award {
    user: &'static str,
    action: &'static str,
    day: Date,
    count: i64,
    stands: bool,
    while_published: Option<String>,
}

/// Plain bookkeeping: every award by a name of its own, and the rules as they were last repaired.
#[derive(Default)]
struct Model {
    awards: BTreeMap<String, Award>,
    posts: Vec<(String, &'static str)>,
    deleted: BTreeSet<String>,
    repairs: BTreeMap<(Date, &'static str), (i64, i64)>,
}

impl Model {
    fn award(
        &mut self,
        name: String,
        user: &'static str,
        action: &'static str,
        day: Date,
    ) -> &mut Award {
        let new = Award { user, action, day, count: 1, stands: true, while_published: None };
        let award = self.awards.entry(name).or_insert(new);
        award.stands = true;
        award
    }

    fn take_back(&mut self, name: &str) {
        self.awards.get_mut(name).into_iter().for_each(|award| award.stands = false);
    }

    fn total(&self, user: &str) -> i64 {
        let mut counts = BTreeMap::<_, i64>::new();
        for award in self.awards.values().filter(|it| it.user == user && it.stands) {
            if award.while_published.as_ref().is_none_or(|it| !self.deleted.contains(it)) {
                *counts.entry((award.day, award.action)).or_default() += award.count;
            }
        }
        let worth = |(key, count): ((Date, &str), i64)| {
            let (points, cap) = self.repairs.get(&key).copied().unwrap_or(match key.1 {
                "post" => (5, 10),
                "like_received" => (3, 4),
                "listen" => (2, 15),
                "comment" | "followed" => (2, 20),
                _ => (1, i64::MAX),
            });
            cap.min(points * count)
        };
        counts.into_iter().map(worth).sum()
    }
}

struct History {
    site: Site,
    zone: TimeZone,
    now: Timestamp,
    dice: Rng,
    model: Model,
    days: BTreeSet<Date>,
}

impl History {
    fn today(&self) -> Date {
        self.zone.to_datetime(self.now).date()
    }

    /// Nothing is drained first, so what is in flight comes late.
    async fn skip(&mut self, hours: i64) {
        self.now += SignedDuration::from_hours(hours);
        self.site.set_clock(&self.now.to_string()).await;
    }

    async fn user_acts(&mut self) {
        let (day, Self { site, dice, model, .. }) = (self.today(), self);
        let (user, other) = (dice.choice(USERS).unwrap(), dice.choice(USERS).unwrap());
        let (caller, (post, author)) =
            (site.user(user), dice.choice(&model.posts).unwrap().clone());
        let (like, follow) = (format!("like {user} {post}"), format!("follow {user} {other}"));
        let is_open = !model.deleted.contains(&post) && author != user;
        match dice.u8(..12) {
            0..3 if is_open => {
                caller.like(&post).await;
                model.award(like, author, "like_received", day).while_published = Some(post);
            }
            3 | 4 => {
                caller.unlike(&post).await;
                model.take_back(&like);
            }
            5 if user != other => {
                caller.follow(other).await;
                model.award(follow, other, "followed", day);
            }
            6 => {
                caller.unfollow(other).await;
                model.take_back(&follow);
            }
            7 if is_open => {
                let comment = caller.comment(&post, None, "t").await;
                model
                    .award(format!("to {comment}"), author, "comment_received", day)
                    .while_published = Some(post);
                model.award(comment, user, "comment", day);
            }
            8 if is_open => {
                caller.post("/v1/posts", json!({ "share_of": post })).await.ok();
                model.award(format!("share {user} {post}"), user, "share", day);
            }
            9 if author == user => {
                caller.delete(&format!("/v1/posts/{post}")).await.ok();
                model.take_back(&post);
                model.deleted.insert(post);
            }
            10 => {
                let post = caller.write("t").await;
                site.drain().await;
                model.award(post.clone(), user, "post", day);
                model.posts.push((post, user));
            }
            _ => drop(caller.get("/v1/me").await.ok()),
        }
        model.award(format!("visit {user} {day}"), user, "visit", day);
    }

    async fn staff_act(&mut self) {
        let (today, Self { site, dice, model, now, zone, days }) = (self.today(), self);
        let (user, operator) = (dice.choice(USERS).unwrap(), site.operator());
        let past = dice.choice(Vec::from_iter(days.range(..today).copied()));
        match (dice.u8(..8), past) {
            (0..3, _) => {
                let (time, count) = (*now - dice.i64(0..60).hours(), dice.i64(1..6));
                let body = json!({ "user": user, "action": "listen", "count": count, "occurred_at": time });
                let action = site
                    .service()
                    .post_with_key("/v1/points/actions", &dice.u64(..).to_string(), body)
                    .await;
                model
                    .award(id(&action.ok()), user, "listen", zone.to_datetime(time).date())
                    .count = count;
            }
            (3, _) => {
                let Some(action) = dice.choice(Vec::from_iter(
                    model.awards.keys().filter(|it| it.starts_with("g_")).cloned(),
                )) else {
                    return;
                };
                site.service().delete(&format!("/v1/points/actions/{action}")).await.ok();
                model.take_back(&action);
            }
            (4, _) => {
                let points = dice.choice([-7, 11]).unwrap();
                let body = json!({ "user": user, "points": points, "reason": "r" });
                let reply = operator.post("/v1/admin/points/adjustments", body).await;
                if points < 0 && reply.body["code"] == "insufficient_points" {
                    return;
                }
                let adjustment = reply.ok();
                model
                    .award(format!("by hand {}", id(&adjustment)), user, "adjustment", today)
                    .count = points;
            }
            (5, Some(day)) => {
                let action = dice.choice(["post", "like_received", "listen"]).unwrap();
                let (points, cap) = (dice.i64(0..9), dice.i64(0..20));
                let body = json!({ "day": day, "dry_run": false, "reason": "r", "actions": { action: { "points": points, "daily_cap": cap } } });
                operator.post("/v1/admin/points/repairs", body).await.ok();
                model.repairs.insert((day, action), (points, cap));
            }
            (_, Some(day)) => {
                for verb in ["rerun", "stop", "resume"] {
                    let reply =
                        operator.post(&format!("{RUNS}/settlement/{day}/{verb}"), json!({})).await;
                    assert!([200, 404, 409].contains(&reply.status), "{}", reply.body);
                }
            }
            (_, None) => {}
        }
    }
}

/// With a bonus, what a day is worth depends on when it was first settled, so there is no model.
async fn play(seed: u64, bonus_percent: u32) {
    let (data, (zone, start)) = (tempfile::tempdir().unwrap(), ZONES[seed as usize % ZONES.len()]);
    let site = Site::with(|options| {
        (options.faults, options.timezone, options.data) =
            (Some(seed), zone.into(), Some(data.path().into()));
    })
    .await;
    let (zone, now, dice) =
        (TimeZone::get(zone).unwrap(), start.parse().unwrap(), Rng::with_seed(seed));
    let mut history =
        History { site, zone, now, dice, model: Model::default(), days: BTreeSet::new() };
    history.skip(-24 * 5).await;
    for (action, points, cap) in [("post", 5, 10), ("like_received", 3, 4), ("listen", 2, 15)] {
        history.site.set_rule(action, points, cap).await;
    }
    history
        .site
        .set_levels(&[
            (0, json!({ "rate_multiplier": 100 })),
            (20, json!({ "rate_multiplier": 100, "bonus_percent": bonus_percent })),
        ])
        .await;
    history.skip(24 * 5).await;
    for user in USERS {
        let (post, day) = (history.site.user(user).write("t").await, history.today());
        history.model.award(post.clone(), user, "post", day);
        history.model.award(format!("visit {user} {day}"), user, "visit", day);
        history.model.posts.push((post, user));
    }
    history.site.drain().await;

    for step in 1..=180 {
        history.days.insert(history.today());
        match history.dice.u8(..20) {
            _ if step == 120 => history.skip(24 * 103).await,
            0..12 => history.user_acts().await,
            12..15 => history.staff_act().await,
            15..18 => {
                let hours = history.dice.i64(1..14);
                history.skip(hours).await;
            }
            _ => drop(tokio::join!(history.site.settle(), history.site.settle())),
        }
    }
    history.skip(48).await;
    history.site.settle().await;

    let (oldest, mut archived) = ((history.today() - 100.days()).to_string(), archive(data.path()));
    let History { site, model, .. } = history;
    for user in USERS {
        let (total, ledger) = (site.total(user).await, site.ledger(user).await);
        let (online, expired): (Vec<_>, Vec<_>) =
            archived.remove(user).unwrap().into_iter().partition(|it| *it >= oldest);
        assert!(!ledger.is_empty() && !expired.is_empty(), "seed {seed}, {user}");
        assert_eq!(total, sum(&ledger) + sum(&expired), "seed {seed}, {user}");
        assert_eq!(ledger, online, "seed {seed}, {user}");
        assert!(
            bonus_percent > 0 || total == model.total(user),
            "seed {seed}, {user}: {total} against {}",
            model.total(user)
        );
        assert_eq!(
            site.anonymous.get(&format!("/v1/users/{}", crate::support::encoded(user))).await.ok()
                ["level"],
            1 + u8::from(total >= 20)
        );
    }
    assert!(
        site.anonymous.get("/_local/meter").await.ok()["faults_injected"].as_u64().unwrap() > 50
    );
    site.verified().await;
}

#[tokio::test]
async fn a_total_is_its_ledger_plus_its_archive_and_what_a_plain_count_gives() {
    for seed in seeds() {
        play(seed, 0).await;
    }
}

#[tokio::test]
async fn a_total_is_its_ledger_plus_its_archive_with_a_bonus_too() {
    for seed in seeds().step_by(3) {
        play(seed + 1_000, 35).await;
    }
}
