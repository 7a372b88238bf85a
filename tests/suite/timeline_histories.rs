//! Random histories under injected faults. Every timeline must equal the plain pull answer.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use teahouse_domain::days;

use crate::support::{Site, id};

type User = &'static str;

const USERS: [User; 5] = ["a", "b", "c", "d", "e"];

#[derive(Default)]
struct Model {
    /// Each live post's author, by time and ID.
    posts: BTreeMap<(Timestamp, String), User>,
    /// When each follow began.
    follows: BTreeMap<(User, User), Timestamp>,
    mutes: BTreeSet<(User, User)>,
    blocks: BTreeSet<(User, User)>,
    /// Each reader's token, and when it was given.
    polls: BTreeMap<User, (String, Timestamp)>,
}

impl Model {
    fn pull(&self, reader: User) -> Vec<(Timestamp, &String, User)> {
        let shows = |author: User| {
            author == reader
                || self.follows.contains_key(&(reader, author))
                    && !self.mutes.contains(&(reader, author))
        };
        let posts = self.posts.iter().rev().map(|((time, id), author)| (*time, id, *author));
        posts.filter(|(_, _, author)| shows(author)).collect()
    }
}

struct History {
    site: Site,
    dice: Rng,
    model: Model,
    seed: u64,
    /// These follow too many accounts to be pulled whole, so a lost delivery shows.
    wide_readers: &'static [User],
    thresholds: [u64; 4],
}

impl History {
    /// Nothing is drained between actions, so their events race with each other and the clock.
    async fn act(&mut self, time_passes: bool) {
        let Self { site, dice, model, thresholds, .. } = self;
        let user = dice.choice(USERS).unwrap();
        let others: Vec<User> = USERS.into_iter().filter(|other| *other != user).collect();
        let (other, caller) = (dice.choice(others).unwrap(), site.user(user));
        let (pair, opposite) = ((user, other), (other, user));
        match dice.u8(..100) {
            0..30 => {
                let post = caller.post("/v1/posts", json!({ "text": "t" })).await.ok();
                let time = post["created_at"].as_str().unwrap().parse().unwrap();
                model.posts.insert((time, id(&post)), user);
            }
            30..36 => {
                let time = site.now().await - SignedDuration::from_hours(dice.i64(1..24 * 120));
                model.posts.insert((time, site.import_posts([(user, time)]).await.remove(0)), user);
            }
            36..42 => {
                let own: Vec<_> = model.posts.iter().filter(|(_, by)| **by == user).collect();
                if let Some(post) = dice.choice(own).map(|(post, _)| post.clone()) {
                    caller.delete(&format!("/v1/posts/{}", post.1)).await.ok();
                    model.posts.remove(&post);
                }
            }
            42..64 => {
                let reply = caller.put(&format!("/v1/following/{other}")).await;
                if model.blocks.contains(&pair) || model.blocks.contains(&opposite) {
                    reply.refused(403, "blocked");
                } else {
                    reply.ok();
                    model.follows.entry(pair).or_insert(site.now().await);
                }
            }
            64..72 => {
                caller.unfollow(other).await;
                model.follows.remove(&pair);
            }
            72..74 => {
                caller.put(&format!("/v1/blocks/{other}")).await.ok();
                model.blocks.insert(pair);
                model.follows.retain(|follow, _| *follow != pair && *follow != opposite);
            }
            74..76 => {
                caller.put(&format!("/v1/mutes/{other}")).await.ok();
                model.mutes.insert(pair);
            }
            76..81 => {
                if let Some((user, other)) = model.blocks.pop_first() {
                    site.user(user).delete(&format!("/v1/blocks/{other}")).await.ok();
                } else if let Some((user, other)) = model.mutes.pop_first() {
                    site.user(user).delete(&format!("/v1/mutes/{other}")).await.ok();
                }
            }
            81..88 => {
                site.set_timeline(json!({ "push_max_followers": dice.choice(*thresholds) })).await
            }
            88..91 => site.set_timeline(json!({ "inactive_days": dice.choice([1, 5, 30]) })).await,
            _ if time_passes => site.skip(days(dice.choice([1, 3, 8, 40]).unwrap())).await,
            _ => {}
        }
    }

    async fn check(&mut self, reader: User) {
        let Self { site, dice, model, seed, wide_readers, .. } = self;
        let (caller, is_wide) = (site.user(reader), wide_readers.contains(&reader));
        let limit = dice.choice([3, 20, 100]).unwrap();
        site.catch_up().await;
        let (on_return, _) = caller.timeline(&format!("limit={limit}")).await;
        site.catch_up().await;
        let (found, last) = caller.timeline(&format!("limit={limit}")).await;
        let now = site.now().await;
        let context = format!("seed {seed}, reader {reader}");
        assert_eq!(
            (&last["rebuilding"], &last["truncated"]),
            (&json!(false), &json!(is_wide)),
            "{context}"
        );

        let floor =
            last["complete_since"].as_str().map_or(Timestamp::MIN, |it| it.parse().unwrap());
        assert!(floor <= now - days(90), "{context}: truncated with no cap met");
        let mut expected = model.pull(reader);
        expected.retain(|(time, ..)| *time >= floor);
        assert_eq!(
            Vec::from_iter(&found),
            Vec::from_iter(expected.iter().map(|it| it.1)),
            "{context}"
        );
        assert!(is_wide || on_return == found, "{context}: not served at once");

        let (mut since, polled_at) =
            model.polls.get(reader).cloned().unwrap_or((String::new(), now));
        let polled = caller.poll(&mut since, limit).await;
        for (time, post, author) in expected {
            let was_followed = author == reader || model.follows[&(reader, author)] < polled_at;
            assert!(
                time < polled_at || !was_followed || polled.contains(post),
                "{context}: a poll from {polled_at} to {now} by {limit} missed {author} at {time}"
            );
        }
        model.polls.insert(reader, (since, site.now().await));
    }
}

async fn play(seed: u64) {
    let site = Site::with(|options| options.faults = Some(seed)).await;
    // Pure pull would list the wide readers' silent accounts too, which is slow and shows nothing.
    let (wide_readers, thresholds) = match seed % 3 {
        0 => (&USERS[..0], [0, 1, 2, 500]),
        1 => (&USERS[..3], [3, 4, 500, 500]),
        _ => (&USERS[..3], [1, 2, 3, 500]),
    };
    for reader in wide_readers {
        site.follow_a_crowd(reader).await;
    }
    site.drain().await;
    let mut history = History {
        site,
        dice: Rng::with_seed(seed),
        model: Model::default(),
        seed,
        wide_readers,
        thresholds,
    };
    for round in 0..8 {
        // A rebuild would mend what the round before it lost, so calm rounds come between.
        for _ in 0..22 {
            history.act(round % 4 >= 2).await;
        }
        // A check is a visit, so checking everyone would leave no one absent.
        let follows = history.model.follows.iter();
        let last_follower = follows.max_by_key(|(_, since)| **since).map(|((user, _), _)| *user);
        for reader in BTreeSet::from_iter([history.dice.choice(USERS), last_follower]) {
            history.check(reader.unwrap_or("a")).await;
        }
    }
    for reader in USERS {
        history.check(reader).await;
    }
    history.site.verified().await;
}

#[tokio::test]
async fn every_timeline_equals_the_plain_pull_answer() {
    for seed in crate::support::seeds() {
        play(seed).await;
    }
}
