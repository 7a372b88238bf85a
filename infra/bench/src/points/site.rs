//! A site whose users' days are generated, and what its settlement should come to.

use std::{cmp::Reverse, collections::HashMap};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use jiff::tz::TimeZone;
use reqwest::Method;
use serde_json::{Value, json};
use teahouse_client::Client;
use teahouse_domain::{
    Day, UserId, days,
    people::Account,
    points::{Action, Earner},
};
use teahouse_local::Stack;
use teahouse_store::{Stamp, operations::Seed};

use crate::{ROWS_PER_LOAD, empty_site};

/// For each action: one in how many users does it, and its default points and cap.
const HABITS: [(Action, u32, i64, i64); 5] = [
    (Action::POST, 10, 5, 25),
    (Action::COMMENT, 4, 2, 20),
    (Action::LIKE_RECEIVED, 5, 1, 200),
    (Action::COMMENT_RECEIVED, 8, 1, 50),
    (Action::FOLLOWED, 20, 2, 100),
];

pub struct Site {
    pub stack: Stack,
    host: Client,
    dice: Rng,
    totals: HashMap<UserId, i64>,
    points_by_day: Vec<(Day, i64)>,
}

impl Site {
    pub async fn start(seed: u64) -> Result<Self> {
        let (stack, host) = empty_site().await?;
        // The clock moves to a Tuesday noon, so both days are in one week and each is pushed at
        // once.
        let day = Day::of(stack.now(), &TimeZone::UTC).monday().plus(8);
        stack.skip(day.start(&TimeZone::UTC).duration_since(stack.now()) + days(1) / 2).await?;
        let (totals, points_by_day) = Default::default();
        Ok(Self { stack, host, dice: Rng::with_seed(seed), totals, points_by_day })
    }

    /// Writes today's rows for the first `users`. One in ten of them earns while absent.
    pub async fn earn(&mut self, users: u32) -> Result<()> {
        let stamp = Stamp { changed_at: self.stack.now(), trace_id: 0.into() };
        let day = Day::of(stamp.changed_at, &TimeZone::UTC);
        let mut day_points = 0;
        for numbers in Vec::from_iter(0..users).chunks(ROWS_PER_LOAD) {
            let mut seed = Seed::default();
            for number in numbers {
                // The ID is as long as a Cognito user's.
                let user: UserId = format!("{number:036}").parse()?;
                let (counts, points) = self.habits(number % 10 == 0);
                if !self.totals.contains_key(&user) {
                    seed.account(
                        &Account { seen_on: Some(day), ..Account::blank(user.clone()) },
                        &stamp,
                    )?;
                }
                *self.totals.entry(user.clone()).or_default() += points;
                day_points += points;
                seed.points_day(&Earner { user, day }, &counts);
            }
            self.stack.preload(seed).await?;
        }
        self.points_by_day.push((day, day_points));
        Ok(())
    }

    fn habits(&mut self, is_absent: bool) -> (Vec<(Action, i64)>, i64) {
        let first = if is_absent { Action::SHARE } else { Action::VISIT };
        let mut counts = vec![(first, 1)];
        let mut points = 1;
        for (action, one_in, rate, cap) in HABITS {
            if self.dice.u32(..one_in) == 0 {
                let count = 1_000 / self.dice.i64(1..=1_000);
                counts.push((action, count));
                points += cap.min(rate * count);
            }
        }
        (counts, points)
    }

    pub async fn settle(&self) -> Result<()> {
        self.stack.run_schedule(super::FUNCTION).await
    }

    pub async fn check(&self) -> Result<()> {
        for (day, expected) in &self.points_by_day {
            let path = ["v1", "admin", "points", "runs", "settlement", &day.to_string()];
            let run = self.host.json(Method::GET, &path, None).await?;
            let by_action =
                run.pointer("/outcome/points").and_then(Value::as_object).context("no outcome")?;
            let settled: i64 = by_action.values().filter_map(Value::as_i64).sum();
            ensure!(settled == *expected, "{day} settled {settled} points, not {expected}");
        }
        let mut best = Vec::from_iter(&self.totals);
        best.sort_by_key(|&(user, points)| (Reverse(points), user));
        let board = self.host.json(Method::GET, &["v1", "leaderboards", "all_time"], None).await?;
        let leaders = board.get("items").and_then(Value::as_array).filter(|it| !it.is_empty());
        let is_exact = leaders.context("no leaders")?.iter().zip(best).all(|(leader, expected)| {
            json!([leader.pointer("/user/id"), leader.get("points")]) == json!(expected)
        });
        ensure!(is_exact, "the leaders differ from a plain sort");
        Ok(())
    }
}
