//! `teahouse ranking fit`: a draft of a section's weights, from its own history.

use std::collections::HashMap;

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;
use teahouse_client::{Client, Remote, estimate::Estimate, output};
use teahouse_domain::{
    PostId, SectionId, Status, Target, days,
    operations::ImportRecord,
    ranking::{
        Weights,
        fit::{Fit, History, LEAST_MOMENTS, PastPost},
    },
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Print a draft of a section's weights as JSON, and change nothing. It needs the `operator` role.
    Fit {
        section: SectionId,
        /// How much history to use, back from the section's last post.
        #[arg(long, value_name = "N", default_value_t = 90, value_parser = clap::value_parser!(u16).range(1..))]
        days: u16,
        /// A list is judged by the likes and comments that its posts get in so many hours.
        #[arg(long, value_name = "N", default_value_t = 6, value_parser = clap::value_parser!(u8).range(1..))]
        hours_ahead: u8,
        #[command(flatten)]
        remote: Remote,
    },
}

pub async fn run(Command::Fit { section, days: span, hours_ahead, remote }: Command) -> Result<()> {
    #[derive(Deserialize)]
    struct Ranking {
        weights: Weights,
    }
    let client = remote.client()?;
    let ranking = client.find(&["v1", "admin", "sections", section.as_str(), "ranking"]).await?;
    let current =
        Ranking::deserialize(ranking.with_context(|| format!("there is no section `{section}`"))?)?
            .weights;
    let history = History::new(
        past_posts(&client, &section).await?,
        SignedDuration::from_hours(hours_ahead.into()),
    );
    let fit = history.fit(current, days(span.into())).with_context(|| {
        format!(
            "`{section}` has too little history: its earlier and its later part each need \
             {LEAST_MOMENTS} moments with a like or a comment in the next {hours_ahead} hours"
        )
    })?;
    eprintln!("{}", report(current, &fit));
    let Weights { like_weight, comment_weight, decay_base, .. } = fit.proposed;
    let draft = json!({ "like_weight": like_weight, "comment_weight": comment_weight, "decay_base": decay_base });
    Ok(output::print(format!("{draft}\n"))?)
}

async fn past_posts(client: &Client, section: &SectionId) -> Result<Vec<PastPost>> {
    let mut posts = Vec::new();
    let [mut likes, mut comments] = <[HashMap<PostId, Vec<Timestamp>>; 2]>::default();
    let reading = client.each(&["v1", "export"], |record| {
        match record {
            ImportRecord::Post(post)
                if post.section.as_ref() == Some(section)
                    && post.status == Some(Status::Published) =>
            {
                posts.extend(post.id.map(|id| (id, post.author, post.created_at)));
            }
            ImportRecord::Like(like) => {
                if let Target::Post(post) = like.on.id() {
                    likes.entry(post).or_default().push(like.created_at);
                }
            }
            ImportRecord::Comment(comment) if comment.status == Some(Status::Published) => {
                let thread = comment.post.map(|it| Target::Post(PostId::imported_as(&it)));
                if let Target::Post(post) = thread.unwrap_or(comment.on.id()) {
                    comments.entry(post).or_default().push(comment.created_at);
                }
            }
            _ => {}
        }
        Ok(())
    });
    reading.await?;
    let past = posts.into_iter().map(|(id, author, created_at)| {
        let [likes, comments] =
            [&mut likes, &mut comments].map(|it| it.remove(&id).unwrap_or_default());
        PastPost { id, author, created_at, likes, comments }
    });
    Ok(past.collect())
}

fn report(current: Weights, Fit { proposed, split, earlier, later }: &Fit) -> String {
    let mut text =
        "| Weights | Like | Comment | Decay | Earlier | Later |\n|---|---:|---:|---:|---:|---:|\n"
            .to_owned();
    for (nth, (name, weights)) in
        [("Current", &current), ("Proposed", proposed)].into_iter().enumerate()
    {
        let [earlier, later] = [earlier, later]
            .map(|it| Estimate::of(it.iter().filter_map(|it| it.get(nth).copied())).mean);
        let Weights { like_weight, comment_weight, decay_base, .. } = weights;
        text += &format!(
            "| {name} | {like_weight} | {comment_weight} | {decay_base} | {earlier:.3} | {later:.3} |\n"
        );
    }
    let gain = Estimate::of(later.iter().map(|[current, proposed]| proposed - current));
    let advice = match gain.mean > gain.margin {
        true => "Readers saw the lists in force, not these, so try the draft in an experiment.",
        false => "That is no clear gain: keep the current weights.",
    };
    format!(
        "{text}\nThe draft was fitted before {split:.0}. On {} moments since, it differs by {gain}.\n{advice} Nothing was changed.",
        later.len()
    )
}
