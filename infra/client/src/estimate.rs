//! A mean, and how far chance could have moved it.

#[derive(derive_more::Display)]
#[display("{mean:+.3} ± {margin:.3}")]
pub struct Estimate {
    pub mean: f64,
    /// Half of a 95% interval, taking the values to be independent.
    pub margin: f64,
}

impl Estimate {
    pub fn of(values: impl Iterator<Item = f64>) -> Self {
        let (count, sum, squares) = values
            .fold((0.0, 0.0, 0.0), |(n, sum, squares), it| (n + 1.0, sum + it, squares + it * it));
        let mean = sum / count;
        let variance = f64::max(squares - count * mean * mean, 0.0) / f64::max(count - 1.0, 1.0);
        Self { mean, margin: 1.96 * (variance / count).sqrt() }
    }
}
