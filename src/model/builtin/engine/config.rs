//! A model's shape, from its `config.json`. What the engine would compute wrongly is refused.

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use super::matrix::BLOCK;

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
    /// The embedding matrix also scores the next token.
    pub tied: bool,
    pub end_tokens: Vec<u32>,
}

impl LlamaConfig {
    pub fn read(json: Value) -> Result<Self> {
        if let Some(feature) = unsupported_feature(&json) {
            bail!(
                "the built-in engine runs plain Llama models such as SmolLM2, and this one has {feature}; \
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
        let ends = match &json["eos_token_id"] {
            Value::Array(ids) => ids.as_slice(),
            id => std::slice::from_ref(id),
        };
        let config = Self {
            layers: size("num_hidden_layers", None)?,
            hidden,
            intermediate: size("intermediate_size", None)?,
            heads,
            kv_heads: size("num_key_value_heads", Some(heads))?,
            head_size: size("head_dim", Some(hidden / heads))?,
            vocabulary: size("vocab_size", None)?,
            window: size("max_position_embeddings", Some(2048))?,
            norm_epsilon: json["rms_norm_eps"].as_f64().unwrap_or(1e-6) as f32,
            rope_base: rope_base.unwrap_or(10_000.0),
            tied: json["tie_word_embeddings"] == true,
            end_tokens: ends.iter().filter_map(|id| id.as_u64()?.try_into().ok()).collect(),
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
        let weights = (self.layers as f64 * rows_per_layer + embeddings as f64) * self.hidden as f64;
        // A byte for each weight, and four for each block's scale.
        weights * (BLOCK + 4) as f64 / BLOCK as f64
    }
}

/// Names the first feature of the model that the engine lacks.
fn unsupported_feature(json: &Value) -> Option<String> {
    let scaled = |rope: &Value| !rope.is_null() && rope["rope_type"] != "default";
    Some(match json["model_type"].as_str() {
        None => "no model_type in its config.json".into(),
        Some(other) if other != "llama" => format!("the {other:?} architecture"),
        _ if scaled(&json["rope_scaling"]) || scaled(&json["rope_parameters"]) => {
            "scaled rotary positions".into()
        }
        _ if json["rope_interleaved"] == true => "interleaved rotary positions".into(),
        _ if json["attention_bias"] == true || json["mlp_bias"] == true => "bias terms".into(),
        _ if !json["quantization_config"].is_null() => "weights that are already quantised".into(),
        _ if json["hidden_act"].as_str().is_some_and(|name| name != "silu") => "another activation".into(),
        _ => return None,
    })
}
