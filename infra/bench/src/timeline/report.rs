//! Sets the trials side by side, as Markdown tables.

use super::{
    plan::Plan,
    trial::{Outcome, ReadTimes},
};

/// The value that `percent` of `values` do not exceed.
fn percentile(values: impl Iterator<Item = f64>, percent: usize) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    let rank = (values.len() * percent).div_ceil(100);
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

fn milliseconds(readings: &[ReadTimes], percent: usize) -> f64 {
    percentile(readings.iter().map(|reading| reading.time.as_secs_f64() * 1e3), percent)
}

fn read_units(readings: &[ReadTimes]) -> f64 {
    percentile(readings.iter().map(|reading| reading.usage.read_units), 50)
}

fn table<const N: usize>(
    title: &str,
    headings: [&str; N],
    outcomes: &[Outcome],
    cells: impl Fn(&Outcome) -> [String; N],
) -> String {
    let rules = headings.map(|heading| format!("{}:", "-".repeat(heading.len() + 1)));
    let mut text = format!("{title}\n\n| Delivery  | Active | {} |\n", headings.join(" | "));
    text += &format!("|-----------|-------:|{}|\n", rules.join("|"));
    for outcome in outcomes {
        text +=
            &format!("| {:9} | {:5}% |", outcome.scenario.name, outcome.scenario.active_percent);
        for (cell, heading) in cells(outcome).iter().zip(headings) {
            text += &format!(" {cell:>width$} |", width = heading.len());
        }
        text += "\n";
    }
    text + "\n"
}

/// `outcomes` begin with pure push and pure pull.
pub fn render(outcomes: &[Outcome], plan: &Plan) -> String {
    let [push, pull, ..] = outcomes else { return String::new() };
    let headings =
        ["Inbox writes", "Of pure push", "Write units", "Read units", "Projected USD", "Seconds"];
    let publishing = table("Publishing, in all", headings, outcomes, |it| {
        [
            format!("{:.0}", it.inbox_writes),
            format!("{:.1}%", 100.0 * it.inbox_writes / push.inbox_writes.max(1.0)),
            format!("{:.0}", it.publishing.write_units),
            format!("{:.0}", it.publishing.read_units),
            format!("{:.3}", it.publishing.usd),
            format!("{:.1}", it.publishing_time.as_secs_f64()),
        ]
    });

    let title = format!("The first page of {} readers, nothing cached", plan.readers().count());
    let pages =
        table(&title, ["Median ms", "99th percentile ms", "Median read units"], outcomes, |it| {
            [milliseconds(&it.pages, 50), milliseconds(&it.pages, 99), read_units(&it.pages)]
                .map(|value| format!("{value:.1}"))
        });

    let follows = plan.wide_reader().map_or(0, |reader| reader.following.len());
    let title = format!("The first page of a reader who follows {follows} accounts, medians");
    let headings =
        ["Cold ms", "Times faster than pull", "Cold read units", "Warm ms", "Warm read units"];
    let wide_pages = table(&title, headings, outcomes, |it| {
        let cold = &it.wide_pages;
        let warm = &it.warm_wide_pages;
        let speed_up = milliseconds(&pull.wide_pages, 50) / milliseconds(cold, 50);
        [
            milliseconds(cold, 50),
            speed_up,
            read_units(cold),
            milliseconds(warm, 50),
            read_units(warm),
        ]
        .map(|value| format!("{value:.1}"))
    });
    format!("{publishing}{pages}{wide_pages}Every page read equals the plain pull answer.\n")
}
