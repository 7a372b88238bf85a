//! For `#[serde(with)]`: stores a field as Postcard bytes, a fraction of its size as attributes.
//!
//! Postcard has no field names, so a change to a packed type needs a new format version.

use serde::{
    Deserializer, Serialize, Serializer,
    de::{self, DeserializeOwned},
    ser,
};

pub fn serialize<T: Serialize, S: Serializer>(value: &T, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(&postcard::to_stdvec(value).map_err(ser::Error::custom)?)
}

pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
    postcard::from_bytes(&serde_bytes::deserialize::<Vec<u8>, D>(from)?).map_err(de::Error::custom)
}
