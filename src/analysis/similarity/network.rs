//! The forward pass of a BERT or RoBERTa encoder, on one text.

use anyhow::{Result, ensure};
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, Axis, s};
use rayon::prelude::*;
use serde::Deserialize;
use statrs::function::erf::erf;

use crate::model::builtin::{Checkpoint, softmax};

/// The fields of an encoder's `config.json` that are used.
#[derive(Deserialize)]
pub struct EncoderConfig {
    pub model_type: Family,
    pub vocab_size: usize,
    pub num_hidden_layers: usize,
    hidden_size: usize,
    num_attention_heads: std::num::NonZeroUsize,
    intermediate_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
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

/// The activations that are implemented. An encoder with any other is refused, rather than run wrongly.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Activation {
    Gelu,
}

impl EncoderConfig {
    /// Returns the most tokens that the encoder reads.
    pub fn window(&self) -> usize {
        self.max_position_embeddings.saturating_sub(self.first_position())
    }

    fn first_position(&self) -> usize {
        if self.model_type == Family::Roberta { self.pad_token_id.saturating_add(1) } else { 0 }
    }
}

pub struct Network {
    words: Array2<f32>,
    /// Each position's embedding plus that of the first segment.
    positions: Array2<f32>,
    norm: LayerNorm,
    layers: Vec<Layer>,
}

impl Network {
    /// Loads the first `layers` layers only.
    pub fn load(config: &EncoderConfig, layers: usize, weights: &Checkpoint) -> Result<Self> {
        let has_words = |prefix: &&str| weights.has(&format!("{prefix}embeddings.word_embeddings.weight"));
        let prefix = ["roberta.", "bert."].into_iter().find(has_words).unwrap_or("");
        let (size, heads) = (config.hidden_size, config.num_attention_heads.get());
        ensure!(
            size > 0 && size.is_multiple_of(heads) && config.type_vocab_size > 0 && config.window() > 2,
            "its sizes do not fit together"
        );
        let table = |name: &str, rows| {
            weights.read(&format!("{prefix}embeddings.{name}_embeddings.weight"), (rows, size))
        };
        let positions = table("position", config.max_position_embeddings)?;
        let layer = |index: usize| Layer::load(config, weights, &format!("{prefix}encoder.layer.{index}"));
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: &positions.slice(s![config.first_position().., ..])
                + &table("token_type", config.type_vocab_size)?.row(0),
            norm: LayerNorm::load(config, weights, &format!("{prefix}embeddings"))?,
            layers: (0..layers).map(layer).collect::<Result<_>>()?,
        })
    }

    /// Returns the last layer's state, with a row for each token.
    pub fn forward(&self, tokens: &[u32]) -> Result<Array2<f32>> {
        let tokens = Vec::from_iter(tokens.iter().map(|&token| token as usize));
        ensure!(
            tokens.iter().all(|&token| token < self.words.nrows()),
            "the encoder's tokenizer belongs to another model"
        );
        let embeddings = self.words.select(Axis(0), &tokens) + self.positions.slice(s![..tokens.len(), ..]);
        let mut state = self.norm.forward(embeddings);
        for layer in &self.layers {
            state = layer.forward(&state);
        }
        Ok(state)
    }
}

struct Layer {
    head_size: usize,
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: LayerNorm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: LayerNorm,
}

impl Layer {
    fn load(config: &EncoderConfig, weights: &Checkpoint, layer: &str) -> Result<Self> {
        let (size, wide) = (config.hidden_size, config.intermediate_size);
        let linear = |name: &str, inputs: usize, outputs: usize| {
            let weight = weights.read(&format!("{layer}.{name}.weight"), (outputs, inputs))?;
            anyhow::Ok(Linear { weight, bias: weights.read(&format!("{layer}.{name}.bias"), outputs)? })
        };
        Ok(Self {
            head_size: size / config.num_attention_heads,
            query: linear("attention.self.query", size, size)?,
            key: linear("attention.self.key", size, size)?,
            value: linear("attention.self.value", size, size)?,
            attended: linear("attention.output.dense", size, size)?,
            attended_norm: LayerNorm::load(config, weights, &format!("{layer}.attention.output"))?,
            widen: linear("intermediate.dense", size, wide)?,
            narrow: linear("output.dense", wide, size)?,
            narrow_norm: LayerNorm::load(config, weights, &format!("{layer}.output"))?,
        })
    }

    fn forward(&self, state: &Array2<f32>) -> Array2<f32> {
        let (keys, values, size) = (self.key.forward(state), self.value.forward(state), self.head_size);
        // Each head's columns hold its queries at first, and then what they attend to.
        let mut mixed = self.query.forward(state);
        let heads = mixed.axis_chunks_iter_mut(Axis(1), size).into_par_iter().enumerate();
        heads.for_each(|(head, mut queries)| {
            let columns = s![.., head * size..(head + 1) * size];
            let scale = (size as f32).sqrt().recip();
            let mut attention = Array2::zeros((state.nrows(), state.nrows()));
            general_mat_mul(scale, &queries, &keys.slice(columns).t(), 0.0, &mut attention);
            attention.outer_iter_mut().filter_map(|row| row.into_slice()).for_each(softmax);
            queries.assign(&attention.dot(&values.slice(columns)));
        });
        let state = self.attended_norm.forward(self.attended.forward(&mixed) + state);
        let mut wide = self.widen.forward(&state);
        wide.par_mapv_inplace(|x| 0.5 * x * (1.0 + erf(f64::from(x) / std::f64::consts::SQRT_2) as f32));
        self.narrow_norm.forward(self.narrow.forward(&wide) + state)
    }
}

struct Linear {
    weight: Array2<f32>,
    bias: Array1<f32>,
}

impl Linear {
    fn forward(&self, input: &Array2<f32>) -> Array2<f32> {
        let mut output = Array2::zeros((input.nrows(), self.bias.len())) + &self.bias;
        let share = self.bias.len().div_ceil(rayon::current_num_threads()).max(1);
        let weights = self.weight.axis_chunks_iter(Axis(0), share);
        let parts = output.axis_chunks_iter_mut(Axis(1), share).into_par_iter().zip(weights);
        parts.for_each(|(mut part, weight)| general_mat_mul(1.0, input, &weight.t(), 1.0, &mut part));
        output
    }
}

struct LayerNorm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn load(config: &EncoderConfig, weights: &Checkpoint, owner: &str) -> Result<Self> {
        let name = |part: &str| format!("{owner}.LayerNorm.{part}");
        // The first BERT checkpoints have the older names.
        let parts = if weights.has(&name("gamma")) { ["gamma", "beta"] } else { ["weight", "bias"] };
        let [weight, bias] = parts.map(|part| weights.read(&name(part), config.hidden_size));
        Ok(Self { weight: weight?, bias: bias?, epsilon: config.layer_norm_eps })
    }

    fn forward(&self, mut state: Array2<f32>) -> Array2<f32> {
        for mut row in state.outer_iter_mut() {
            row -= row.sum() / row.len() as f32;
            row /= (row.dot(&row) / row.len() as f32 + self.epsilon).sqrt();
        }
        state * &self.weight + &self.bias
    }
}
