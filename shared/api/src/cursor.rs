//! Cursors, signed together with the name of their list so that they work nowhere else.

use std::sync::{PoisonError, RwLock};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;

use crate::{Problem, Result};

const TAG_BYTES: usize = 16;

/// The first key signs, and any key verifies. They are loaded before a handler runs.
#[derive(Default)]
pub struct CursorKeys(RwLock<Vec<Hmac<Sha256>>>);

impl CursorKeys {
    /// Derives separate keys, so that no cursor is ever a valid token signature.
    pub(crate) fn derive_from(&self, secrets: &[String]) -> anyhow::Result<()> {
        let mut keys = Vec::new();
        for secret in secrets {
            let derived =
                Hmac::<Sha256>::new_from_slice(secret.as_bytes())?.chain_update("cursors");
            keys.push(Hmac::new_from_slice(&derived.finalize().into_bytes())?);
        }
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = keys;
        Ok(())
    }

    fn macs(&self, list: &str, position: &[u8]) -> Vec<Hmac<Sha256>> {
        let keys = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let name = format!("{}:{list}", list.len());
        keys.iter().map(|key| key.clone().chain_update(&name).chain_update(position)).collect()
    }

    pub fn seal(&self, list: &str, position: &impl Serialize) -> Result<String> {
        let mut bytes = serde_json::to_vec(position).map_err(Problem::internal)?;
        let mac = self.macs(list, &bytes).into_iter().next();
        let tag =
            mac.ok_or_else(|| Problem::internal("no secret is loaded"))?.finalize().into_bytes();
        bytes.extend(tag.iter().take(TAG_BYTES));
        Ok(URL_SAFE_NO_PAD.encode(bytes))
    }

    pub fn open<P: DeserializeOwned>(
        &self,
        parameter: &str,
        list: &str,
        cursor: &str,
    ) -> Result<P> {
        let opened = URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| {
            let (position, tag) = bytes.split_last_chunk::<TAG_BYTES>()?;
            self.macs(list, position)
                .into_iter()
                .find_map(|mac| mac.verify_truncated_left(tag).ok())?;
            serde_json::from_slice(position).ok()
        });
        opened.ok_or_else(|| {
            let detail = format!("{parameter}: was altered, or belongs to another list or order");
            Problem::bad_request("invalid_cursor", detail)
        })
    }
}
