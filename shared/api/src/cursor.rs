//! Cursors, signed together with the name of their list so that they work nowhere else.

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Serialize, de::DeserializeOwned};
use sha2::Sha256;

use crate::{Problem, Result};

const TAG_BYTES: usize = 16;

pub struct CursorKey(Hmac<Sha256>);

impl CursorKey {
    /// A key of its own, so that no cursor is ever a valid token signature.
    pub fn new(secret: &str) -> anyhow::Result<Self> {
        let derived = Hmac::<Sha256>::new_from_slice(secret.as_bytes())?.chain_update("cursors");
        Ok(Self(Hmac::new_from_slice(&derived.finalize().into_bytes())?))
    }

    fn mac(&self, list: &str, position: &[u8]) -> Hmac<Sha256> {
        self.0.clone().chain_update(format!("{}:{list}", list.len())).chain_update(position)
    }

    pub fn seal(&self, list: &str, position: &impl Serialize) -> Result<String> {
        let mut bytes = serde_json::to_vec(position).map_err(Problem::internal)?;
        let tag = self.mac(list, &bytes).finalize().into_bytes();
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
            self.mac(list, position).verify_truncated_left(tag).ok()?;
            serde_json::from_slice(position).ok()
        });
        opened.ok_or_else(|| {
            let detail = format!("{parameter}: was altered, or belongs to another list or order");
            Problem::bad_request("invalid_cursor", detail)
        })
    }
}
