//! Replays Reddit's comments in order. Each reply to a top-level comment counts as a choice among
//! the comments that its thread had then.

use std::{
    collections::HashMap,
    io::BufRead,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;
use teahouse_client::input::{self, MAX_RECORD_BYTES};
use teahouse_domain::{
    CommentId, ExternalId,
    comments::{CommentWeights, Engagement, RankedComments},
    semantics::KEPT_SIGNALS,
};

const DELETED: &str = "[deleted]";

pub struct RedditComment {
    pub text: String,
    author: String,
    at: Timestamp,
    thread: String,
    parent: Option<CommentId>,
}

pub type Comments = HashMap<CommentId, RedditComment>;

pub struct Choice {
    pub at: Timestamp,
    pub chosen: CommentId,
    /// Others' top-level comments, the newest first.
    pub by_time: Vec<CommentId>,
    pub by_heat: Vec<CommentId>,
    /// What the user has replied to anywhere, oldest first. It stands in for their likes.
    pub history: Vec<CommentId>,
}

fn parse(line: &str) -> Result<(CommentId, RedditComment)> {
    #[derive(Deserialize)]
    struct Line {
        id: String,
        parent_id: String,
        link_id: String,
        author: String,
        body: String,
        /// This is a number, which some files put in quotes.
        created_utc: Value,
    }
    let Line { id, parent_id, link_id, author, body, created_utc } = serde_json::from_str(line)?;
    let named = |name: &str| name.parse::<ExternalId>().map(|it| CommentId::for_external(&it));
    let at = Timestamp::from_second(created_utc.to_string().trim_matches('"').parse()?)?;
    let parent = parent_id.strip_prefix("t1_").map(named).transpose()?;
    let text = html_escape::decode_html_entities(&body).into_owned();
    Ok((named(&id)?, RedditComment { text, author, at, thread: link_id, parent }))
}

fn read_into(comments: &mut Comments, path: &Path) -> Result<()> {
    let (name, mut input) = input::open(path)?;
    let mut line = String::new();
    for number in 1.. {
        line.clear();
        input.set_limit(MAX_RECORD_BYTES);
        let place = || format!("{name}, line {number}, is not a Pushshift comment in UTF-8");
        if input.read_line(&mut line).with_context(place)? == 0 {
            break;
        }
        let line = Some(line.trim_start_matches('\u{FEFF}').trim()).filter(|it| !it.is_empty());
        comments.extend(line.map(parse).transpose().with_context(place)?);
    }
    Ok(())
}

/// Reads the comments, except deleted ones, whose text and author are lost.
pub fn read(files: &[PathBuf]) -> Result<Comments> {
    let mut comments = Comments::new();
    files.iter().try_for_each(|path| read_into(&mut comments, path))?;
    comments.retain(|_, it| it.text != DELETED && it.author != DELETED);
    Ok(comments)
}

/// The choices, oldest first. Those with no history or no alternative are left out, as all orders
/// tie.
pub fn choices(comments: &Comments) -> Vec<Choice> {
    let mut in_order = Vec::from_iter(comments);
    in_order.sort_by_key(|(id, it)| (it.at, **id));
    let mut threads = HashMap::<&str, Vec<(&str, Engagement)>>::new();
    let mut histories = HashMap::<&str, Vec<CommentId>>::new();
    let mut choices = Vec::new();
    for (id, said) in in_order {
        let thread = threads.entry(&said.thread).or_default();
        let Some(chosen) = said.parent else {
            // A Reddit score has no times, so counting it as likes would leak the future.
            let created_micros = said.at.as_microsecond();
            thread.push((
                &said.author,
                Engagement { id: id.0, created_micros, likes: 0, replies: 0 },
            ));
            continue;
        };
        let others = Vec::from_iter(thread.iter().filter(|it| it.0 != said.author).map(|it| it.1));
        let by_time = Vec::from_iter(others.iter().rev().map(|it| CommentId(it.id)));
        let history = histories.entry(&said.author).or_default();
        if by_time.len() > 1 && by_time.contains(&chosen) && !history.is_empty() {
            let mut by_heat =
                Vec::from_iter(RankedComments::of(&others, &CommentWeights::default()).scored());
            by_heat.extend(Vec::from_iter(by_time.iter().filter(|id| !by_heat.contains(id))));
            let history = history.rchunks(KEPT_SIGNALS).next().unwrap_or_default().to_vec();
            choices.push(Choice { at: said.at, chosen, by_time, by_heat, history });
        }
        history.extend(comments.get(&chosen).filter(|it| it.author != said.author).map(|_| chosen));
        thread.iter_mut().filter(|it| it.1.id == chosen.0).for_each(|it| it.1.replies += 1);
    }
    choices
}
