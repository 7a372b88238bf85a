//! Means over readers, with 95% confidence intervals from Student's t.

use std::ops::{AddAssign, Sub};

use distrs::StudentsT;
use serde::Serialize;
use utoipa::ToSchema;

use super::Figures;

const UPPER_TAIL: f64 = 0.975;

/// Sums over readers. They are whole numbers, so they can be added in any order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sums(pub [i128; Sums::NAMES.len()]);

impl Sums {
    pub const NAMES: [&str; 10] = [
        "readers",
        "posts",
        "posts_squared",
        "dwell_ms",
        "dwell_ms_squared",
        "early_posts",
        "early_posts_squared",
        "engagements",
        "engagements_squared",
        "engagements_by_early_posts",
    ];

    pub(super) fn of_reader(it: Figures) -> Self {
        let [posts, dwell, early, engaged] =
            [it.posts, it.dwell_ms, it.early_posts, it.early_engagements].map(i128::from);
        Self([
            1,
            posts,
            posts.pow(2),
            dwell,
            dwell.pow(2),
            early,
            early.pow(2),
            engaged,
            engaged.pow(2),
            engaged * early,
        ])
    }

    pub fn readers(&self) -> u64 {
        let [readers, ..] = self.0;
        readers.try_into().unwrap_or(0)
    }

    /// Posts seen, seconds of dwell and engagements for each reader, and the engagement rate.
    #[expect(clippy::as_conversions, reason = "no lossless conversion to a float exists")]
    fn samples(&self) -> [Option<Sample>; 4] {
        let [n, posts, posts2, dwell, dwell2, early, early2, engaged, engaged2, cross] =
            self.0.map(|sum| sum as f64);
        let mean = |x: f64, xx: f64| Sample::ratio(n, [x, n], [xx, x, n], f64::INFINITY);
        [
            mean(posts, posts2),
            mean(dwell / 1e3, dwell2 / 1e6),
            mean(engaged, engaged2),
            Sample::ratio(n, [engaged, early], [engaged2, cross, early2], 1.0),
        ]
    }

    pub fn effect(&self) -> Effect {
        Effect::from(self.samples().map(|sample| sample.map(Sample::estimate)))
    }

    /// This cohort's figures minus those of `control`.
    pub fn against(&self, control: &Self) -> Effect {
        let mut controls = control.samples().into_iter();
        let differences = self.samples().map(|own| own.zip(controls.next()?));
        Effect::from(differences.map(|pair| pair.map(|(own, other)| own.minus(other).estimate())))
    }
}

impl AddAssign for Sums {
    fn add_assign(&mut self, other: Self) {
        self.0.iter_mut().zip(other.0).for_each(|(sum, term)| *sum += term);
    }
}

impl Sub for Sums {
    type Output = Self;

    fn sub(mut self, other: Self) -> Self {
        self.0.iter_mut().zip(other.0).for_each(|(sum, term)| *sum -= term);
        self
    }
}

#[derive(Clone, Copy)]
struct Sample {
    value: f64,
    /// The variance of `value`. It is NaN when there is only one reader.
    variance: f64,
    degrees_of_freedom: f64,
    /// The range in which the true value must lie. It trims the wide interval of a few readers.
    bounds: (f64, f64),
}

impl Sample {
    /// Estimates Σx / Σy over `n` readers. It uses the delta method, because one reader's
    /// impressions are not independent. With y = 1 it is the usual mean.
    fn ratio(n: f64, [x, y]: [f64; 2], [xx, xy, yy]: [f64; 3], most: f64) -> Option<Self> {
        let value = x / y;
        let residuals = (xx - 2.0 * value * xy + value * value * yy).max(0.0);
        let variance = residuals * n / ((n - 1.0) * y * y);
        (y > 0.0).then_some(Self {
            value,
            variance,
            degrees_of_freedom: n - 1.0,
            bounds: (0.0, most),
        })
    }

    /// The difference of two samples, with Welch's degrees of freedom.
    fn minus(self, other: Self) -> Self {
        let variance = self.variance + other.variance;
        let share = |it: Self| it.variance.powi(2) / it.degrees_of_freedom;
        let degrees_of_freedom = variance.powi(2) / (share(self) + share(other));
        let bounds = (self.bounds.0 - other.bounds.1, self.bounds.1 - other.bounds.0);
        Self { value: self.value - other.value, variance, degrees_of_freedom, bounds }
    }

    fn estimate(self) -> Estimate {
        let Self { value, variance, degrees_of_freedom, bounds: (least, most) } = self;
        let margin = match variance {
            0.0 => Some(0.0),
            _ if variance.is_finite() => {
                Some(StudentsT::ppf(UPPER_TAIL, degrees_of_freedom.max(1.0)) * variance.sqrt())
            }
            _ => None,
        };
        let low = margin.map(|margin| least.max(value - margin));
        Estimate { value, low, high: margin.map(|margin| most.min(value + margin)) }
    }
}

/// A value with its 95% confidence interval, which is null with fewer than two readers.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Estimate {
    pub value: f64,
    #[schema(required)]
    pub low: Option<f64>,
    #[schema(required)]
    pub high: Option<f64>,
}

/// A figure is null while nothing has been reported for it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, ToSchema)]
pub struct Effect {
    /// Distinct posts a day, for each reader.
    #[schema(required)]
    pub posts_seen: Option<Estimate>,
    /// For each reader.
    #[schema(required)]
    pub dwell_seconds: Option<Estimate>,
    /// Posts in the first three pages that were engaged with, for each reader.
    #[schema(required)]
    pub engagements: Option<Estimate>,
    /// The same, as a share of the posts seen in those pages.
    #[schema(required)]
    pub engagement_rate: Option<Estimate>,
}

impl From<[Option<Estimate>; 4]> for Effect {
    fn from(
        [posts_seen, dwell_seconds, engagements, engagement_rate]: [Option<Estimate>; 4],
    ) -> Self {
        Self { posts_seen, dwell_seconds, engagements, engagement_rate }
    }
}
