//! The error for input that breaks a rule, and the checks that many features share.

use std::{fmt::Display, ops::RangeInclusive};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{detail}")]
pub struct Invalid {
    /// A stable snake-case name that clients may match on.
    pub code: &'static str,
    /// Names the field and the cause.
    pub detail: String,
}

impl Invalid {
    pub fn new(code: &'static str, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into() }
    }

    /// The error for a field whose fault has no code of its own.
    pub fn field(detail: impl Into<String>) -> Self {
        Self::new("invalid_field", detail)
    }
}

/// Fails with `invalid_field` and a formatted detail, unless the condition holds.
#[macro_export]
macro_rules! ensure_field {
    ($condition:expr, $($detail:tt)+) => {
        if !$condition {
            return Err($crate::Invalid::field(format!($($detail)+)).into());
        }
    };
}

pub fn check_range<T: PartialOrd + Display>(
    field: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Invalid> {
    ensure_field!(
        range.contains(&value),
        "{field}: must be between {} and {}",
        range.start(),
        range.end()
    );
    Ok(())
}

/// Refuses a list of `count` entries if that is more than `limit`.
pub fn check_length(
    code: &'static str,
    field: &str,
    count: usize,
    limit: usize,
) -> Result<(), Invalid> {
    let too_long = || Invalid::new(code, format!("{field}: has {count}; the limit is {limit}"));
    (count <= limit).then_some(()).ok_or_else(too_long)
}
