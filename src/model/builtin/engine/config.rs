//! A model's shape, from its `config.json`. What the engine would compute wrongly is refused.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::matrix::{BLOCK, Quantisation};

/// Far above any real size, and low enough that products of sizes cannot overflow.
const LARGEST: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct LlamaConfig {
    pub layers: usize,
    /// The width of a position's state.
    pub hidden: usize,
    /// The width inside a feed-forward part.
    pub intermediate: usize,
    pub heads: usize,
    pub kv_heads: usize,
    pub head_size: usize,
    pub vocabulary: usize,
    pub window: usize,
    pub norm_epsilon: f32,
    pub rope_base: f64,
    /// Whether each layer has rotary positions. SmolLM3 leaves them out of every fourth.
    pub rotates: Vec<bool>,
    /// That of the layers. The embedding always has 8 bits.
    pub quantisation: Quantisation,
    /// The embedding matrix also scores the next token.
    pub tied: bool,
    pub end_tokens: Vec<u32>,
}

impl LlamaConfig {
    pub fn read(json: Value) -> Result<Self> {
        if let Some(feature) = unsupported_feature(&json) {
            bail!(
                "the built-in engine runs SmolLM3 and plain Llama models, and this one has {feature}; \
                 serve it with Ollama, llama.cpp or vLLM instead"
            );
        }
        let size = |key: &str, default: Option<usize>| {
            let size = if json[key].is_null() { default.map(|size| size as u64) } else { json[key].as_u64() };
            match size {
                Some(size @ 1..=LARGEST) => Ok(size as usize),
                _ => bail!("config.json has no usable {key}; download the model again"),
            }
        };
        let (hidden, heads) = (size("hidden_size", None)?, size("num_attention_heads", None)?);
        let rope_base = json["rope_parameters"]["rope_theta"].as_f64().or(json["rope_theta"].as_f64());
        let layers = size("num_hidden_layers", None)?;
        let is_smollm3 = json["model_type"] == "smollm3";
        let interval = size("no_rope_layer_interval", Some(4))?;
        // In `no_rope_layers`, for all its name, a 1 marks a layer that has them.
        let rotates = |layer: usize| match json["no_rope_layers"][layer].as_u64() {
            _ if !is_smollm3 => true,
            Some(mark) => mark != 0,
            None => !(layer + 1).is_multiple_of(interval),
        };
        let config = Self {
            layers,
            hidden,
            intermediate: size("intermediate_size", None)?,
            heads,
            kv_heads: size("num_key_value_heads", Some(heads))?,
            head_size: size("head_dim", Some(hidden / heads))?,
            vocabulary: size("vocab_size", None)?,
            window: size("max_position_embeddings", Some(2048))?,
            norm_epsilon: json["rms_norm_eps"].as_f64().unwrap_or(1e-6) as f32,
            rope_base: rope_base.unwrap_or(if is_smollm3 { 2_000_000.0 } else { 10_000.0 }),
            rotates: (0..layers).map(rotates).collect(),
            quantisation: if is_smollm3 { Quantisation::Q4_0 } else { Quantisation::Q8_0 },
            tied: json["tie_word_embeddings"].as_bool().unwrap_or(is_smollm3),
            end_tokens: end_tokens(&json),
        };
        ensure!(
            [hidden, config.intermediate, heads * config.head_size].iter().all(|n| n.is_multiple_of(BLOCK))
                && heads.is_multiple_of(config.kv_heads)
                && config.head_size.is_multiple_of(2),
            "the sizes in config.json do not divide as the built-in engine needs; serve the model with \
             Ollama, llama.cpp or vLLM instead"
        );
        Ok(config)
    }

    /// About how much memory the quantised weights take.
    pub fn weight_bytes(&self) -> f64 {
        let attention = 2 * (self.heads + self.kv_heads) * self.head_size;
        let rows_per_layer = (attention + 3 * self.intermediate) as f64;
        let embeddings = if self.tied { self.vocabulary } else { 2 * self.vocabulary };
        let in_layers = self.layers as f64 * rows_per_layer * self.quantisation.bytes_a_weight();
        (in_layers + embeddings as f64 * Quantisation::Q8_0.bytes_a_weight()) * self.hidden as f64
    }
}

/// The tokens that end a reply according to `config.json` or `generation_config.json`, which name one or a list.
pub fn end_tokens(json: &Value) -> Vec<u32> {
    let ids = match &json["eos_token_id"] {
        Value::Array(ids) => ids.as_slice(),
        id => std::slice::from_ref(id),
    };
    ids.iter().filter_map(|id| id.as_u64()?.try_into().ok()).collect()
}

/// Names the first feature of the model that the engine lacks.
fn unsupported_feature(json: &Value) -> Option<String> {
    let scaled = |rope: &Value| !rope.is_null() && rope["rope_type"] != "default";
    Some(match json["model_type"].as_str() {
        None => "no model_type in its config.json".into(),
        Some(other) if !["llama", "smollm3"].contains(&other) => format!("the {other:?} architecture"),
        _ if scaled(&json["rope_scaling"]) || scaled(&json["rope_parameters"]) => {
            "scaled rotary positions".into()
        }
        _ if json["use_sliding_window"] == true => "sliding windows".into(),
        _ if json["rope_interleaved"] == true => "interleaved rotary positions".into(),
        _ if json["attention_bias"] == true || json["mlp_bias"] == true => "bias terms".into(),
        _ if !json["quantization_config"].is_null() => "weights that are already quantised".into(),
        _ if json["hidden_act"].as_str().is_some_and(|name| name != "silu") => "another activation".into(),
        _ => return None,
    })
}
