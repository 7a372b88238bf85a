//! The times of a blog's items and comments.
//!
//! Each has a time in UTC and a local one, but the first is often all zeros, and an export does not
//! name its zone. The items that have both show the offset.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp, fmt::rfc2822::DateTimeParser, tz::TimeZone};

use crate::xml::{Element, Elements, is_known};

const LARGEST_OFFSET: SignedDuration = SignedDuration::from_hours(14);

pub struct Dates {
    zone: Option<TimeZone>,
    /// The offsets by local hour, because daylight saving changes them.
    offsets: BTreeMap<i64, SignedDuration>,
    pub earliest: Option<Timestamp>,
}

fn field(element: &Element, suffix: &str) -> String {
    format!("{}_{suffix}", if element.name == "item" { "post" } else { "comment" })
}

fn in_utc(element: &Element) -> Option<Timestamp> {
    let published = || {
        let parser = DateTimeParser::new().relaxed_weekday(true);
        parser.parse_timestamp(element.text_of("pubDate")?).ok().filter(|time| is_known(*time))
    };
    element.known_time(&field(element, "date_gmt")).or_else(published)
}

/// The local time, read as if it were in UTC.
fn local(element: &Element) -> Option<Timestamp> {
    element.known_time(&field(element, "date"))
}

fn hour_of(time: Timestamp) -> i64 {
    time.as_duration().as_hours()
}

impl Dates {
    pub fn of(elements: Elements, zone: Option<TimeZone>) -> Result<Self> {
        let mut dates = Self { zone, offsets: BTreeMap::new(), earliest: None };
        for element in elements {
            let element = element?;
            let utc = in_utc(&element);
            let local = local(&element);
            dates.earliest = dates.earliest.into_iter().chain(utc.or(local)).min();
            let Some((utc, local)) = utc.zip(local) else { continue };
            let offset = local.duration_since(utc);
            if offset.abs() <= LARGEST_OFFSET && offset.as_secs() % (15 * 60) == 0 {
                dates.offsets.insert(hour_of(local), offset);
            }
        }
        Ok(dates)
    }

    /// Whether [`Self::time_of`] can answer without assuming that a local time is in UTC.
    pub fn is_certain(&self, element: &Element) -> bool {
        self.zone.is_some() || !self.offsets.is_empty() || in_utc(element).is_some()
    }

    pub fn time_of(&self, element: &Element) -> Option<Timestamp> {
        in_utc(element).or_else(|| self.convert(local(element)?))
    }

    fn convert(&self, local: Timestamp) -> Option<Timestamp> {
        if let Some(zone) = &self.zone {
            return zone.to_timestamp(TimeZone::UTC.to_datetime(local)).ok();
        }
        let hour = hour_of(local);
        let around = self
            .offsets
            .range(..hour)
            .next_back()
            .into_iter()
            .chain(self.offsets.range(hour..).next());
        let nearest = around.min_by_key(|(seen_at, _)| seen_at.abs_diff(hour));
        local.checked_sub(nearest.map_or(SignedDuration::ZERO, |(_, offset)| *offset)).ok()
    }
}
