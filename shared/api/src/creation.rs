//! Requests that create something at most once, however often they are sent.
//!
//! The new item's ID derives from the user and the idempotency key, so the item itself is the
//! record of the request, and lasts as long as its tombstone does.

use axum::extract::{FromRequest, Request};
use serde::de::DeserializeOwned;
use teahouse_domain::{Fingerprint, Invalid, typed};
use teahouse_store::{Fact, Slot, Store};
use utoipa::IntoParams;

use crate::{Problem, Result, extract::json_object};

const MAX_KEY_BYTES: usize = 255;

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
pub struct IdempotencyKey {
    /// A repeat with the same key and body answers with the same `id`. 1 to 255 bytes.
    #[param(rename = "Idempotency-Key", nullable = false)]
    pub key: Option<String>,
}

pub struct Creation<T> {
    pub body: T,
    pub attempt: Attempt,
}

pub struct Attempt {
    /// The client's key or, without one, a random key that only this attempt has.
    pub key: String,
    /// A hash of the path and the parsed JSON, so spacing and the order of fields do not matter.
    pub fingerprint: Fingerprint,
    repeatable: bool,
}

impl Attempt {
    /// Loads what an earlier attempt may have stored under `id`.
    pub async fn slot<F: Fact>(&self, store: &Store, id: &F::Id) -> Result<Slot<F>> {
        Ok(if self.repeatable { store.load(id).await? } else { Slot::vacant(id) })
    }

    pub fn require_key(&self) -> Result<()> {
        let detail = "Idempotency-Key: this route needs one, so that a retry counts once";
        self.repeatable
            .then_some(())
            .ok_or_else(|| Problem::bad_request("idempotency_key_required", detail))
    }

    pub fn check_same_as(&self, stored: &Fingerprint) -> Result<()> {
        if *stored == self.fingerprint {
            return Ok(());
        }
        let detail = "Idempotency-Key: was already used for a different request";
        Err(Invalid::new("idempotency_key_reused", detail).into())
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Creation<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let given = request.headers().get("idempotency-key").map(|value| {
            let key = str::from_utf8(value.as_bytes()).ok();
            key.filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len()))
                .map(str::to_owned)
                .ok_or_else(|| {
                    let detail =
                        format!("Idempotency-Key: must be 1 to {MAX_KEY_BYTES} bytes of UTF-8");
                    Problem::bad_request("invalid_idempotency_key", detail)
                })
        });
        let given = given.transpose()?;
        let path = request.uri().path();
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned();
        let mut json = json_object(request, state).await?;
        json.sort_all_objects();
        let attempt = Attempt {
            repeatable: given.is_some(),
            key: given.unwrap_or_else(|| uuid::Uuid::new_v4().to_string()),
            fingerprint: Fingerprint::of(&[&path, &json.to_string()]),
        };
        Ok(Self { body: typed(&json)?, attempt })
    }
}
