//! Which sentence encoder a site uses, and how its file is stored.

use serde::{Deserialize, Serialize};

use crate::ModelId;

/// An encoder's file begins with this.
pub const ENCODER_MAGIC: &[u8] = b"teahouse-encoder-1\n";

/// The file is uploaded and stored in parts of this size, which one API request can carry.
pub const ENCODER_PART_BYTES: usize = 4_000_000;

/// This many parts fit in the memory of `embed`.
pub const MAX_ENCODER_PARTS: usize = 100;

/// An encoder's file, as the hashes of its parts.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncoderParts(pub Vec<ModelId>);

impl EncoderParts {
    pub fn of(file: &[u8]) -> Self {
        Self(file.chunks(ENCODER_PART_BYTES).map(ModelId::of).collect())
    }

    pub fn id(&self) -> ModelId {
        ModelId::of(String::from_iter(self.0.iter().map(ModelId::as_str)).as_bytes())
    }

    pub fn object_key(part: &ModelId) -> String {
        format!("encoders/{part}")
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct EncoderSettings {
    /// This is `None` while no encoder is in use.
    pub parts: Option<EncoderParts>,
}

impl EncoderSettings {
    pub fn id(&self) -> Option<ModelId> {
        self.parts.as_ref().map(EncoderParts::id)
    }
}
