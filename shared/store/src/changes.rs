//! Stream images to domain events.

use teahouse_domain::{
    account::{Account, Visit},
    comment::Comment,
    effect::Reading,
    event::{Announced, Change, Event},
    like::Like,
    moderation::{Complaint, Rescan},
    points::{Grant, Run},
    post::Post,
    ranking::{Config, Experiment},
    section::Section,
    tie::Tie,
    timeline::TimelineSettings,
};

use crate::{
    Record, Result,
    backup::is_as_restored,
    facts::Envelope,
    item::{Item, TYPE, decode, string_at},
    keys::{PK, SK},
};

/// The events of one stream record. An absent image is an empty item.
pub fn events_from_images(old: serde_dynamo::Item, new: serde_dynamo::Item) -> Result<Vec<Event>> {
    let (old, new): (Item, Item) = (old.into(), new.into());
    let changes = match string_at(&new, TYPE) {
        // What followed from it is restored too.
        _ if is_as_restored(&new) => return Ok(Vec::new()),
        Some(Post::TYPE) => change::<Post>(old, &new)?,
        Some(Comment::TYPE) => change::<Comment>(old, &new)?,
        Some(Like::TYPE) => change::<Like>(old, &new)?,
        Some(Tie::TYPE) => change::<Tie>(old, &new)?,
        Some(Account::TYPE) => change::<Account>(old, &new)?,
        Some(TimelineSettings::TYPE) => change::<TimelineSettings>(old, &new)?,
        Some(Visit::TYPE) => change::<Visit>(old, &new)?,
        Some(Section::TYPE) => change::<Section>(old, &new)?,
        Some(Config::TYPE) => change::<Config>(old, &new)?,
        Some(Experiment::TYPE) => change::<Experiment>(old, &new)?,
        Some(Reading::TYPE) => change::<Reading>(old, &new)?,
        Some(Grant::TYPE) => change::<Grant>(old, &new)?,
        Some(Run::TYPE) => change::<Run>(old, &new)?,
        Some(Complaint::TYPE) => change::<Complaint>(old, &new)?,
        Some(Rescan::TYPE) => change::<Rescan>(old, &new)?,
        _ => return Ok(Vec::new()),
    };
    let [pk, sk] = [PK, SK].map(|name| string_at(&new, name).unwrap_or_default().to_owned());
    let Envelope { version, stamp } = decode("fact", new)?;
    // Both halves of a tie's key are user IDs; the length keeps them apart.
    let id = format!("{}:{pk}/{sk}@{version}", pk.len());
    let events = changes.into_iter().zip(["", "+review"]).filter_map(|(change, suffix)| {
        let (at, trace_id) = (stamp.changed_at, stamp.trace_id.clone());
        Some(Event { id: format!("{id}{suffix}"), version, at, trace_id, change: change? })
    });
    Ok(events.collect())
}

fn change<T: Record + Announced>(old: Item, new: &Item) -> Result<[Option<Change>; 2]> {
    let old = (!old.is_empty()).then(|| decode(T::TYPE, old)).transpose()?;
    let new: T = decode(T::TYPE, new.clone())?;
    let review = T::review(old.as_ref(), &new);
    Ok([T::change(old, new), review])
}
