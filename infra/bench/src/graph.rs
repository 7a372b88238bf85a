//! Reads a follower graph in the edge-list form that SNAP publishes.

use std::{
    collections::{BTreeMap, BTreeSet},
    io::BufRead,
    path::Path,
};

use anyhow::{Context, Result, bail, ensure};
use teahouse_client::input;

/// Accounts are numbered from 0, in the order of their numbers in the file.
pub struct Graph {
    /// Whom each account follows.
    pub following: Vec<Vec<usize>>,
}

impl Graph {
    /// Self-loops and repeated edges are dropped.
    pub fn read(path: &Path) -> Result<Self> {
        let (name, input) = input::open(path)?;
        let mut edges = BTreeSet::new();
        for (line, number) in input.into_inner().lines().zip(1_u64..) {
            let edge = line.map_err(anyhow::Error::from).and_then(|line| edge_in(&line));
            edges.extend(edge.with_context(|| format!("{name}, line {number}"))?);
        }
        ensure!(!edges.is_empty(), "{name} has no follows");

        let numbers = BTreeSet::from_iter(edges.iter().flat_map(|&(from, to)| [from, to]));
        let accounts: BTreeMap<u64, usize> = numbers.into_iter().zip(0..).collect();
        let followed_by = |&from: &u64| {
            let edges = edges.range((from, 0)..=(from, u64::MAX));
            edges.filter_map(|(_, to)| accounts.get(to).copied()).collect()
        };
        Ok(Self { following: accounts.keys().map(followed_by).collect() })
    }

    pub fn follower_counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.following.len()];
        for &followed in self.following.iter().flatten() {
            counts.get_mut(followed).into_iter().for_each(|count| *count += 1);
        }
        counts
    }
}

fn edge_in(line: &str) -> Result<Option<(u64, u64)>> {
    let line = line.trim_start_matches('\u{FEFF}').trim();
    ensure!(!line.contains('\r'), "lines end in a bare CR; save the file with LF or CRLF");
    if line.trim_start_matches('"').starts_with('#') {
        return Ok(None);
    }
    let fields = line.split(|c: char| c.is_whitespace() || ",;\"".contains(c));
    let mut numbers = fields.filter(|field| !field.is_empty()).map(str::parse::<u64>);
    match (numbers.next(), numbers.next(), numbers.next()) {
        (None, ..) => Ok(None),
        (Some(Ok(from)), Some(Ok(to)), None) => Ok((from != to).then_some((from, to))),
        _ => bail!(
            "expected two whole numbers, the follower and the followed; begin a heading with `#`"
        ),
    }
}
