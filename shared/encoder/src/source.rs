//! Shrinks a model, as Sentence Transformers saves it, into an encoder's file.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use candle_core::{DType, Device, safetensors::load_buffer};
use serde::{Deserialize, de::DeserializeOwned};
use serde_bytes::Bytes;
use serde_json::Value;
use teahouse_domain::semantics::quantised;

use crate::file::{File, Shape};

const CONFIG: &str = "config.json";
const LENGTH: &str = "sentence_bert_config.json";
const POOLING: &str = "1_Pooling/config.json";
const MODULES: &str = "modules.json";
const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
pub const SOURCE_FILES: [&str; 6] = [CONFIG, LENGTH, POOLING, MODULES, TOKENIZER, WEIGHTS];

const WORDS: &str = "embeddings.word_embeddings.weight";

type Files<'a> = BTreeMap<&'a str, Vec<u8>>;

fn json<T: DeserializeOwned>(files: &Files<'_>, name: &str) -> Result<T> {
    let text = str::from_utf8(files.get(name).with_context(|| format!("{name} is missing"))?);
    let text = text.with_context(|| format!("{name} is not UTF-8"))?;
    serde_json::from_str(text.trim_start_matches('\u{FEFF}')).context(name.to_owned())
}

/// Reads the model's shape, and refuses one whose vectors we would compute wrongly.
fn shape_of(files: &Files<'_>) -> Result<Shape> {
    #[derive(Deserialize)]
    struct Config {
        hidden_size: usize,
        intermediate_size: usize,
        num_hidden_layers: usize,
        num_attention_heads: usize,
        layer_norm_eps: f64,
    }
    #[derive(Deserialize)]
    struct Length {
        max_seq_length: usize,
    }
    for (name, field, wanted) in [
        (CONFIG, "model_type", Value::from("bert")),
        (CONFIG, "hidden_act", "gelu".into()),
        (POOLING, "pooling_mode_mean_tokens", true.into()),
        (LENGTH, "do_lower_case", false.into()),
    ] {
        let found = json::<Value>(files, name)?.get(field).cloned().unwrap_or_default();
        ensure!(found == wanted, "{name}: `{field}` is {found}, and only {wanted} is supported");
    }
    let has_more = json::<Value>(files, MODULES)?.to_string().contains("Dense");
    ensure!(!has_more, "{MODULES}: a `Dense` module is not supported");
    let config: Config = json(files, CONFIG)?;
    let shape = Shape {
        width: config.hidden_size,
        inner_width: config.intermediate_size,
        layers: config.num_hidden_layers,
        heads: config.num_attention_heads,
        max_tokens: json::<Length>(files, LENGTH)?.max_seq_length,
        norm_epsilon: config.layer_norm_eps,
    };
    shape.check().map(|()| shape)
}

/// `files` are [`SOURCE_FILES`]. The same model gives the same bytes, however its JSON was saved.
pub fn pack(files: &Files<'_>) -> Result<Vec<u8>> {
    let shape = shape_of(files)?;
    let tokenizer = &json::<Value>(files, TOKENIZER)?.to_string();
    let weights = files.get(WEIGHTS).with_context(|| format!("{WEIGHTS} is missing"))?;
    let mut weights = load_buffer(weights, &Device::Cpu)
        .with_context(|| format!("{WEIGHTS} is damaged, or only a Git LFS pointer"))?;

    let table = weights.remove(WORDS).with_context(|| format!("{WEIGHTS} has no `{WORDS}`"))?;
    let mut words = Vec::new();
    let mut word_steps = Vec::new();
    for word in table.to_dtype(DType::F32)?.to_vec2::<f32>()? {
        let (steps, step) = quantised(&word);
        words.extend(steps.into_iter().map(i8::cast_unsigned));
        word_steps.push(step);
    }

    let mut halved = Vec::new();
    for (name, tensor) in weights.iter().filter(|(name, _)| !name.starts_with("pooler.")) {
        let mut bytes = Vec::new();
        tensor.to_dtype(DType::F16)?.write_bytes(&mut bytes)?;
        halved.push((name.as_str(), tensor.dims(), bytes));
    }
    let tensors =
        halved.iter().map(|(name, dims, bytes)| (*name, (dims.to_vec(), Bytes::new(bytes))));
    File { shape, tokenizer, words: Bytes::new(&words), word_steps, tensors: tensors.collect() }
        .encode()
}
