//! `teahouse bench for-you`: how well each order foretells which comment a user replies to.

mod replies;

use std::{
    collections::{BTreeSet, HashMap},
    path::PathBuf,
};

use anyhow::{Context, Result, ensure};
use teahouse_client::{estimate::Estimate, output};
use teahouse_domain::{
    CommentId, ModelId, Target,
    semantics::{
        Interests, Signal, SignalKind, Vector,
        for_you::{Blend, CommentCandidate},
    },
};
use teahouse_training::model::encoder::EncoderFile;

use self::replies::Choice;

const TASTES: [f32; 5] = [0.25, 0.5, 1.5, 4.0, 1_000.0];

#[derive(clap::Args)]
pub struct Options {
    /// Reddit comments as Pushshift's JSON Lines, plain or .gz.
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// A file from `teahouse model fetch`.
    #[arg(long, value_name = "FILE")]
    encoder: PathBuf,
}

struct Vectors {
    encoder: ModelId,
    of: HashMap<CommentId, Vector>,
}

impl Vectors {
    /// Orders the comments by the product's own rules, at the precision that it stores.
    fn for_you(&self, choice: &Choice, blend: Blend) -> Vec<CommentId> {
        let like = |(id, at_micros): (&CommentId, i64)| Signal {
            kind: SignalKind::Like,
            target: Target::Comment(*id),
            version: 1,
            at_micros,
            sketch: self.of.get(id).map(Vector::sketch),
        };
        let mut interests = Interests::default();
        interests.note(&self.encoder, &Vec::from_iter(choice.history.iter().zip(0..).map(like)));
        let directions =
            Vec::from_iter(choice.by_heat.iter().map(|id| self.of.get(id).map(Vector::direction)));
        let candidates = choice.by_heat.iter().zip(&directions).zip(0..=u16::MAX);
        let candidates =
            Vec::from_iter(candidates.map(|((&id, direction), place)| CommentCandidate {
                id,
                place,
                direction: direction.as_ref(),
                is_familiar: interests.include(Target::Comment(id)),
            }));
        let mut order = interests
            .direction(&self.encoder)
            .map(|it| blend.choose(&it, &candidates))
            .unwrap_or_default();
        order.extend(Vec::from_iter(choice.by_heat.iter().filter(|id| !order.contains(id))));
        order
    }
}

/// The reciprocal rank of the comment that was replied to.
fn credit(choice: &Choice, order: &[CommentId]) -> f64 {
    order.iter().zip(1..).find(|it| *it.0 == choice.chosen).map_or(0.0, |it| 1.0 / f64::from(it.1))
}

fn row(name: &str, periods: [&[Choice]; 2], order: impl Fn(&Choice) -> Vec<CommentId>) -> String {
    let [earlier, later] =
        periods.map(|it| Vec::from_iter(it.iter().map(|it| (credit(it, &order(it)), it))));
    let mean = |credits: &[(f64, &Choice)], of: fn(f64) -> f64| {
        Estimate::of(credits.iter().map(|it| of(it.0))).mean
    };
    format!(
        "| {name} | {:.3} | {:.3} | {} | {:.1}% | {:.1}% |\n",
        mean(&earlier, |it| it),
        mean(&later, |it| it),
        Estimate::of(later.iter().map(|(own, choice)| own - credit(choice, &choice.by_heat))),
        mean(&later, |it| if it > 0.9 { 100.0 } else { 0.0 }),
        mean(&later, |it| if it > 0.3 { 100.0 } else { 0.0 }),
    )
}

pub fn run(options: &Options) -> Result<()> {
    let comments = replies::read(&options.files)?;
    let choices = replies::choices(&comments);
    ensure!(
        choices.len() >= 2,
        "too few replies are by a user who had replied before, and had a choice"
    );
    let (earlier, later) = choices.split_at(choices.len() / 2);
    let periods = [earlier, later];

    let encoder = EncoderFile::open(&options.encoder)?;
    let needed =
        BTreeSet::from_iter(choices.iter().flat_map(|it| it.by_time.iter().chain(&it.history)));
    let (ids, texts): (Vec<CommentId>, Vec<&str>) =
        needed.into_iter().filter_map(|id| Some((*id, comments.get(id)?.text.as_str()))).unzip();
    let encoded = encoder.encode(&texts)?.into_iter().map(|it| it.vector);
    let vectors = Vectors { encoder: encoder.id, of: ids.into_iter().zip(encoded).collect() };

    let mut table = format!(
        "{} replies before {} and {} from then, with a mean of {:.1} comments to choose from.\n\n\
         | Order | Earlier MRR | Later MRR | Against hot | First | In the first three |\n|---|---:|---:|---:|---:|---:|\n",
        earlier.len(),
        later.first().context("no replies")?.at,
        later.len(),
        Estimate::of(choices.iter().map(|it| it.by_time.iter().map(|_| 1.0).sum())).mean,
    );
    table += &row("Shuffled", periods, |choice| {
        let mut order = choice.by_time.clone();
        fastrand::Rng::with_seed(choice.at.as_second().unsigned_abs()).shuffle(&mut order);
        order
    });
    table += &row("new", periods, |choice| choice.by_time.clone());
    table += &row("hot", periods, |choice| choice.by_heat.clone());
    table += &row("for_you", periods, |choice| vectors.for_you(choice, Blend::default()));
    for interest in TASTES {
        let name = format!("Taste {interest}, no variety");
        table += &row(&name, periods, |choice| {
            vectors.for_you(choice, Blend { interest, variety: 0.0 })
        });
    }
    Ok(output::print(table)?)
}
