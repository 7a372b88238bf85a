//! Store errors, and the backoff for the retries that the SDK leaves to us.

use std::{error::Error, time::Duration};

use aws_sdk_dynamodb::error::{BuildError, ProvideErrorMetadata, SdkError};
use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder};

/// Errors are logged, so they never hold a raw response or a stored value, which has user text.
#[derive(Debug, Clone, thiserror::Error)]
pub enum StoreError {
    #[error("a service is unavailable: {0}")]
    Unavailable(String),
    #[error("DynamoDB refused the request: {0}")]
    Refused(String),
    #[error("an item of type `{0}` is malformed")]
    Malformed(&'static str),
    #[error("an item of type `{0}` has format {1}, which needs a newer release")]
    NewerFormat(&'static str, u64),
}

impl StoreError {
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }
}

const TRANSIENT_CODES: [&str; 7] = [
    "InternalServerError",
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "ServiceUnavailable",
    "ThrottlingException",
    "TransactionConflictException",
    "TransactionInProgressException",
];

impl<E: ProvideErrorMetadata + Error + 'static> From<SdkError<E>> for StoreError {
    fn from(error: SdkError<E>) -> Self {
        let described = |code: &str| format!("{code}: {}", error.message().unwrap_or_default());
        match error.code() {
            Some(code) if TRANSIENT_CODES.contains(&code) => Self::Unavailable(described(code)),
            Some(code) => Self::Refused(described(code)),
            None => {
                let first: &dyn Error = &error;
                let causes = std::iter::successors(Some(first), |&cause| cause.source());
                Self::Unavailable(causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
            }
        }
    }
}

impl From<BuildError> for StoreError {
    fn from(error: BuildError) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Pauses with jitter between attempts. They add up to a few seconds.
pub(crate) struct Backoff(ExponentialBackoff);

impl Backoff {
    pub fn new() -> Self {
        let backoff = ExponentialBuilder::new()
            .with_jitter()
            .with_min_delay(Duration::from_millis(5))
            .with_max_delay(Duration::from_millis(250))
            .with_max_times(12);
        Self(backoff.build())
    }

    /// Waits for the next attempt, or gives up with `cause`.
    pub async fn wait(&mut self, cause: &str) -> Result<(), StoreError> {
        let pause = self.0.next().ok_or_else(|| StoreError::Unavailable(cause.to_owned()))?;
        tokio::time::sleep(pause).await;
        Ok(())
    }
}
