//! An encoder's file: a third of the published model's size, and all that is needed to run it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_bytes::Bytes;
use teahouse_domain::semantics::ENCODER_MAGIC;

/// A wider vector would cost a second write unit.
const MAX_WIDTH: usize = 768;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Shape {
    pub width: usize,
    pub inner_width: usize,
    pub layers: usize,
    pub heads: usize,
    pub max_tokens: usize,
    pub norm_epsilon: f64,
}

impl Shape {
    pub fn check(&self) -> Result<()> {
        let &Self { width, heads, max_tokens, .. } = self;
        ensure!(
            (1..=MAX_WIDTH).contains(&width),
            "it has {width} dimensions; the limit is {MAX_WIDTH}"
        );
        ensure!(width.is_multiple_of(heads), "{heads} heads do not divide {width} dimensions");
        ensure!(max_tokens > 2, "it reads only {max_tokens} tokens");
        Ok(())
    }
}

#[derive(Serialize, Deserialize)]
pub struct File<'a> {
    pub shape: Shape,
    pub tokenizer: &'a str,
    /// The vocabulary is four fifths of the weights, and takes a signed byte for each.
    #[serde(borrow)]
    pub words: &'a Bytes,
    /// For each word, the scale of those bytes.
    pub word_steps: Vec<f32>,
    /// The other tensors by name: their dimensions, and half-precision floats.
    #[serde(borrow)]
    pub tensors: BTreeMap<&'a str, (Vec<usize>, &'a Bytes)>,
}

impl<'a> File<'a> {
    pub fn encode(&self) -> Result<Vec<u8>> {
        Ok(postcard::to_io(self, ENCODER_MAGIC.to_vec())?)
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self> {
        let packed = bytes.strip_prefix(ENCODER_MAGIC);
        let packed = packed.context("it is not an encoder from `teahouse model fetch`")?;
        let file: Self = postcard::from_bytes(packed).ok().context("it is damaged or cut short")?;
        file.shape.check()?;
        ensure!(file.words.len() == file.word_steps.len() * file.shape.width, "it is damaged");
        Ok(file)
    }
}
