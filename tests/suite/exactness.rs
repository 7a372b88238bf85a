//! Random histories under injected faults, against a plain model.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use crate::support::{Site, ids, seeds};

const USERS: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Default)]
struct Model {
    /// Each post and its author.
    posts: Vec<(String, &'static str)>,
    /// Each live comment, with its post and author.
    comments: BTreeMap<String, (usize, &'static str)>,
    likes: BTreeSet<(usize, &'static str)>,
    follows: BTreeSet<(&'static str, &'static str)>,
}

impl Model {
    fn points(&self, user: &str) -> usize {
        let received =
            |&&(post, actor): &&(usize, &str)| self.posts[post].1 == user && actor != user;
        let posted = self.posts.iter().filter(|(_, author)| *author == user).count();
        let commented = self.comments.values().filter(|(_, author)| *author == user).count();
        let followers = self.follows.iter().filter(|(_, followed)| *followed == user).count();
        let from_others = self.likes.iter().filter(received).count()
            + self.comments.values().filter(received).count();
        1 + (5 * posted).min(25) + (2 * commented).min(20) + 2 * followers + from_others
    }
}

async fn play(seed: u64) {
    let site = Site::with(|options| options.faults = Some(seed)).await;
    let (mut dice, mut model) = (Rng::with_seed(seed), Model::default());
    for user in USERS {
        model.posts.push((site.user(user).write("t").await, user));
    }
    site.drain().await;
    for _ in 0..150 {
        let (user, other) = (dice.choice(USERS).unwrap(), dice.choice(USERS).unwrap());
        let (caller, number) = (site.user(user), dice.usize(..model.posts.len()));
        let post = &model.posts[number].0;
        match dice.u8(..7) {
            0 | 1 => {
                caller.like(post).await;
                model.likes.insert((number, user));
            }
            2 => {
                caller.unlike(post).await;
                model.likes.remove(&(number, user));
            }
            3 if user != other => {
                caller.follow(other).await;
                model.follows.insert((user, other));
            }
            4 => {
                caller.unfollow(other).await;
                model.follows.remove(&(user, other));
            }
            5 => drop(model.comments.insert(caller.comment(post, None, "t").await, (number, user))),
            _ => {
                let own = model.comments.iter().find(|(_, comment)| **comment == (number, user));
                if let Some(comment) = own.map(|(id, _)| id.clone()) {
                    caller.delete(&format!("/v1/comments/{comment}")).await.ok();
                    model.comments.remove(&comment);
                }
            }
        }
    }
    site.drain().await;
    site.set_clock("2030-06-11T01:00:00Z").await;
    site.settle().await;

    let reader = &site.anonymous;
    for (number, (post, _)) in model.posts.iter().enumerate() {
        let comments =
            model.comments.iter().filter(|(_, (on, _))| *on == number).map(|(id, _)| id.clone());
        let listed =
            BTreeSet::from_iter(ids(&reader.all(&format!("/v1/posts/{post}/comments")).await));
        assert_eq!(listed, comments.collect(), "seed {seed}");
        let read = reader.read_post(post).await;
        assert_eq!(read["comment_count"], listed.len(), "seed {seed}");
        assert_eq!(
            read["like_count"],
            model.likes.iter().filter(|(on, _)| *on == number).count(),
            "seed {seed}"
        );
    }
    for user in USERS {
        let followers: Vec<_> =
            model.follows.iter().filter(|(_, to)| *to == user).map(|(from, _)| *from).collect();
        assert_eq!(
            ids(&reader.all(&format!("/v1/users/{user}/followers")).await),
            followers,
            "seed {seed}"
        );
        let profile = reader.get(&format!("/v1/users/{user}")).await.ok();
        assert_eq!(profile["follower_count"], followers.len(), "seed {seed}");
        assert_eq!(profile["points"], model.points(user), "seed {seed}");
    }
    assert!(reader.get("/_local/meter").await.ok()["faults_injected"].as_u64().unwrap() > 50);
}

#[tokio::test]
async fn counts_lists_and_points_survive_repeats_delays_and_reordering() {
    for seed in seeds() {
        play(seed).await;
    }
}
