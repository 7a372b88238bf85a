//! BERT's forward pass.
//!
//! A batch's texts are concatenated and each attends only to itself, so no time is spent on
//! padding. The vocabulary stays in 8 bits. Candle's own BERT allows neither.

use std::collections::HashMap;

use anyhow::{Context, Result};
use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{LayerNorm, Linear, VarBuilder, layer_norm, linear, ops::softmax_last_dim};

use crate::file::{File, Shape};

pub struct Bert {
    shape: Shape,
    words: Vec<u8>,
    word_steps: Vec<f32>,
    /// The position embeddings.
    places: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Bert {
    pub fn load(file: &File<'_>) -> Result<Self> {
        let shape = file.shape;
        let mut tensors = HashMap::new();
        for (name, (dims, bytes)) in &file.tensors {
            let tensor = Tensor::from_raw_buffer(bytes, DType::F16, dims, &Device::Cpu)?;
            tensors.insert((*name).to_owned(), tensor);
        }
        let weights = VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu);
        let first_rows =
            |name, count| weights.pp("embeddings").get_unchecked(name)?.narrow(0, 0, count);
        let places = first_rows("position_embeddings.weight", shape.max_tokens)?
            .broadcast_add(&first_rows("token_type_embeddings.weight", 1)?)?;
        let layers =
            (0..shape.layers).map(|nth| Layer::load(shape, &weights.pp("encoder.layer").pp(nth)));
        Ok(Self {
            shape,
            words: file.words.to_vec(),
            word_steps: file.word_steps.clone(),
            places,
            norm: layer_norm(shape.width, shape.norm_epsilon, weights.pp("embeddings.LayerNorm"))?,
            layers: layers.collect::<Result<_>>()?,
        })
    }

    pub fn mean_states(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let lengths = Vec::from_iter(texts.iter().map(Vec::len));
        let inputs = texts.iter().map(|tokens| self.look_up(tokens)).collect::<Result<Vec<_>>>()?;
        let mut states = self.norm.forward(&Tensor::cat(&inputs, 0)?)?;
        for layer in &self.layers {
            states = layer.forward(&states, &lengths, self.shape)?;
        }
        by_text(&states, &lengths).map(|text| Ok(text?.mean(0)?.to_vec1()?)).collect()
    }

    fn look_up(&self, tokens: &[u32]) -> Result<Tensor> {
        let width = self.shape.width;
        let mut values = Vec::new();
        for &token in tokens {
            let nth = usize::try_from(token)?;
            let word = self.words.chunks_exact(width).nth(nth).zip(self.word_steps.get(nth));
            let (steps, step) = word.context("the tokenizer has a word that the weights lack")?;
            values.extend(steps.iter().map(|it| f32::from(it.cast_signed()) * step));
        }
        let words = Tensor::from_vec(values, (tokens.len(), width), &Device::Cpu)?;
        Ok((words + self.places.narrow(0, 0, tokens.len())?)?)
    }
}

fn by_text(rows: &Tensor, lengths: &[usize]) -> impl Iterator<Item = candle_core::Result<Tensor>> {
    lengths.iter().scan(0, |end, &length| {
        *end += length;
        Some(rows.narrow(0, *end - length, length))
    })
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    norm: LayerNorm,
}

impl Layer {
    fn load(shape: Shape, weights: &VarBuilder<'_>) -> Result<Self> {
        let Shape { width, inner_width, norm_epsilon, .. } = shape;
        let square = |name| linear(width, width, weights.pp(name));
        let norm = |name| layer_norm(width, norm_epsilon, weights.pp(name));
        Ok(Self {
            query: square("attention.self.query")?,
            key: square("attention.self.key")?,
            value: square("attention.self.value")?,
            attended: square("attention.output.dense")?,
            attended_norm: norm("attention.output.LayerNorm")?,
            widen: linear(width, inner_width, weights.pp("intermediate.dense"))?,
            narrow: linear(inner_width, width, weights.pp("output.dense"))?,
            norm: norm("output.LayerNorm")?,
        })
    }

    fn forward(&self, states: &Tensor, lengths: &[usize], shape: Shape) -> Result<Tensor> {
        let attended = self.attended.forward(&self.attend(states, lengths, shape)?)?;
        let states = self.attended_norm.forward(&(attended + states)?)?;
        let thought = self.narrow.forward(&self.widen.forward(&states)?.gelu_erf()?)?;
        Ok(self.norm.forward(&(thought + states)?)?)
    }

    fn attend(&self, states: &Tensor, lengths: &[usize], shape: Shape) -> Result<Tensor> {
        let head_width = shape.width / shape.heads;
        let by_head = |projection: &Linear| {
            let split = |text: Tensor| {
                text.reshape(((), shape.heads, head_width))?.transpose(0, 1)?.contiguous()
            };
            by_text(&projection.forward(states)?, lengths)
                .map(|text| split(text?))
                .collect::<candle_core::Result<Vec<_>>>()
        };
        let queries = by_head(&self.query)?;
        let keys = by_head(&self.key)?;
        let values = by_head(&self.value)?;
        let scale = f64::from(u32::try_from(head_width)?).sqrt();
        let mut texts = Vec::new();
        for ((query, key), value) in queries.iter().zip(keys).zip(values) {
            let shares = softmax_last_dim(&(query.matmul(&key.t()?)? / scale)?)?;
            texts.push(shares.matmul(&value)?.transpose(0, 1)?.flatten_from(1)?);
        }
        Ok(Tensor::cat(&texts, 0)?)
    }
}
