//! Who is active, who posts and who reads: the same in every trial.

use std::{cmp::Reverse, fmt};

use anyhow::{Context, Result};
use fastrand::Rng;
use teahouse_api::paging::DEFAULT_LIMIT;
use teahouse_domain::UserId;

use super::Options;
use crate::graph::Graph;

pub struct Member {
    pub id: UserId,
    pub following: Vec<usize>,
    pub followers: usize,
    /// The member is active when more than this percentage of readers is.
    pub percentile: usize,
    /// The place of the member's one post, the oldest being 0.
    pub post: Option<usize>,
}

pub struct Plan {
    /// The graph's accounts and, last, the wide reader.
    pub members: Vec<Member>,
    /// Members who are active in every trial. Those with a full page come first.
    readers: Vec<usize>,
}

impl Plan {
    pub fn new(mut graph: Graph, options: &Options) -> Result<Self> {
        let accounts = graph.following.len();
        let mut by_fame: Vec<_> = graph.follower_counts().into_iter().zip(0..).collect();
        by_fame.sort_by_key(|&(followers, account)| (Reverse(followers), account));
        graph
            .following
            .push(by_fame.iter().map(|&(_, account)| account).take(options.wide).collect());

        let mut dice = Rng::with_seed(options.seed);
        let [by_activity, by_post] = [(); 2].map(|()| {
            let mut ranks = Vec::from_iter(0..accounts);
            dice.shuffle(&mut ranks);
            ranks
        });
        let mut members = Vec::new();
        for (number, followers) in graph.follower_counts().into_iter().enumerate() {
            members.push(Member {
                id: format!("user{number}").parse()?,
                following: graph.following.get_mut(number).map(std::mem::take).unwrap_or_default(),
                followers,
                percentile: by_activity.get(number).map_or(0, |rank| 100 * rank / accounts),
                post: by_post
                    .get(number)
                    .copied()
                    .filter(|&rank| rank < options.posts.unwrap_or(accounts)),
            });
        }

        let mut plan = Self { members, readers: Vec::new() };
        let least_active = options.active.iter().min().copied().unwrap_or(100);
        let mut readers = Vec::from_iter(plan.members.iter().zip(0..accounts));
        readers.retain(|(member, _)| member.is_active(least_active));
        dice.shuffle(&mut readers);
        readers.sort_by_cached_key(|(member, _)| plan.first_page(member).len() < DEFAULT_LIMIT);
        plan.readers = readers.iter().map(|&(_, number)| number).take(options.readers).collect();
        Ok(plan)
    }

    pub fn readers(&self) -> impl Iterator<Item = &Member> {
        self.readers.iter().filter_map(|&number| self.members.get(number))
    }

    pub fn wide_reader(&self) -> Result<&Member> {
        self.members.last().context("the graph is empty")
    }

    pub fn followed_by<'a>(&'a self, reader: &'a Member) -> impl Iterator<Item = &'a Member> {
        reader.following.iter().filter_map(|&number| self.members.get(number))
    }

    pub fn posts(&self) -> usize {
        self.members.iter().filter(|member| member.post.is_some()).count()
    }

    /// The authors on a reader's first page, by plain pull.
    pub fn first_page<'a>(&'a self, reader: &'a Member) -> Vec<&'a UserId> {
        let mut authors: Vec<_> = self.followed_by(reader).chain([reader]).collect();
        authors.retain(|author| author.post.is_some());
        authors.sort_by_key(|author| Reverse(author.post));
        authors.iter().map(|author| &author.id).take(DEFAULT_LIMIT).collect()
    }
}

impl Member {
    pub fn is_active(&self, percent: u8) -> bool {
        self.percentile < percent.into()
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let accounts = self.members.split_last().map_or(&[][..], |(_, accounts)| accounts);
        let follows: usize = accounts.iter().map(|member| member.following.len()).sum();
        write!(f, "{} accounts, {follows} follows, {} posts", accounts.len(), self.posts())
    }
}
