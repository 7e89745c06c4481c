//! The forward pass of a BERT or RoBERTa encoder, on one text.

use candle_core::{Device, Module, Result, Tensor};
use candle_nn::{Embedding, LayerNorm, Linear, VarBuilder, embedding, layer_norm, linear};
use serde::Deserialize;

/// What is read of `config.json`.
#[derive(Deserialize)]
pub struct Config {
    pub model_type: Family,
    pub vocab_size: usize,
    pub num_hidden_layers: usize,
    hidden_size: usize,
    num_attention_heads: std::num::NonZeroUsize,
    intermediate_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f64,
    pad_token_id: usize,
    #[serde(rename = "hidden_act")]
    _activation: Activation,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Family {
    Bert,
    Roberta,
}

/// Any other is refused, rather than run wrongly.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
}

impl Config {
    /// The most tokens that it reads.
    pub fn window(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    fn first_position(&self) -> usize {
        if self.model_type == Family::Roberta { self.pad_token_id.saturating_add(1) } else { 0 }
    }
}

pub struct Network {
    words: Embedding,
    /// Each position's embedding plus that of the first segment.
    places: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Network {
    /// Loads the first `layers` layers only.
    pub fn load(config: &Config, layers: usize, weights: VarBuilder) -> Result<Self> {
        let has_words =
            |prefix: &&str| weights.contains_tensor(&format!("{prefix}.embeddings.word_embeddings.weight"));
        let weights =
            ["roberta", "bert"].into_iter().find(has_words).map_or(weights.clone(), |name| weights.pp(name));
        let (embeddings, size) = (weights.pp("embeddings"), config.hidden_size);
        let positions =
            embeddings.get((config.max_position_embeddings, size), "position_embeddings.weight")?;
        let segment =
            embeddings.get((config.type_vocab_size, size), "token_type_embeddings.weight")?.get(0)?;
        let layer = |index: usize| Layer::load(config, &weights.pp("encoder.layer").pp(index));
        Ok(Self {
            words: embedding(config.vocab_size, size, embeddings.pp("word_embeddings"))?,
            places: positions.narrow(0, config.first_position(), config.window())?.broadcast_add(&segment)?,
            norm: layer_norm(size, config.layer_norm_eps, embeddings.pp("LayerNorm"))?,
            layers: (0..layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// A row for each token.
    pub fn forward(&self, tokens: &[u32]) -> Result<Tensor> {
        let words = self.words.forward(&Tensor::new(tokens, &Device::Cpu)?)?;
        let first = self.norm.forward(&(words + self.places.narrow(0, 0, tokens.len())?)?)?;
        self.layers.iter().try_fold(first, |state, layer| layer.forward(&state))
    }
}

struct Layer {
    heads: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Residual,
    widen: Linear,
    narrow: Residual,
}

impl Layer {
    fn load(config: &Config, weights: &VarBuilder) -> Result<Self> {
        let (size, wide) = (config.hidden_size, config.intermediate_size);
        let attention = |name| linear(size, size, weights.pp("attention.self").pp(name));
        let residual = |inputs, name| -> Result<Residual> {
            Ok(Residual {
                dense: linear(inputs, size, weights.pp(name).pp("dense"))?,
                norm: layer_norm(size, config.layer_norm_eps, weights.pp(name).pp("LayerNorm"))?,
            })
        };
        Ok(Self {
            heads: config.num_attention_heads.get(),
            query: attention("query")?,
            key: attention("key")?,
            value: attention("value")?,
            attended: residual(size, "attention.output")?,
            widen: linear(size, wide, weights.pp("intermediate.dense"))?,
            narrow: residual(wide, "output")?,
        })
    }

    fn forward(&self, state: &Tensor) -> Result<Tensor> {
        let (tokens, size) = state.dims2()?;
        let head_size = size / self.heads;
        let by_head = |linear: &Linear| {
            linear.forward(state)?.reshape((tokens, self.heads, head_size))?.transpose(0, 1)?.contiguous()
        };
        let query = (by_head(&self.query)? / (head_size as f64).sqrt())?;
        let attention = candle_nn::ops::softmax_last_dim(&query.matmul(&by_head(&self.key)?.t()?)?)?;
        let mixed = attention.matmul(&by_head(&self.value)?)?.transpose(0, 1)?.reshape((tokens, size))?;
        let state = self.attended.forward(&mixed, state)?;
        self.narrow.forward(&self.widen.forward(&state)?.gelu_erf()?, &state)
    }
}

struct Residual {
    dense: Linear,
    norm: LayerNorm,
}

impl Residual {
    fn forward(&self, input: &Tensor, skipped: &Tensor) -> Result<Tensor> {
        self.norm.forward(&(self.dense.forward(input)? + skipped)?)
    }
}
