//! The Llama network, from candle's kernels.

use std::sync::Arc;

use anyhow::Result;
use candle_core::quantized::QTensor;
use candle_core::{Device, Tensor};
use candle_nn::ops::{rms_norm, swiglu};

use super::attention::{KvCache, Rotation};
use super::config::Config;
use super::weights::Weights;

/// From this many tokens on, expanding a matrix to f32 costs less than the faster product saves.
const F32_FROM: usize = 24;

#[derive(Clone)]
struct Matrix(Arc<QTensor>);

impl Matrix {
    fn apply(&self, rows: &Tensor) -> candle_core::Result<Tensor> {
        if rows.dim(0)? < F32_FROM {
            rows.apply_op1_no_bwd(self.0.as_ref())
        } else {
            // The f32 copy lives for one product, so the model never takes four times its memory.
            rows.matmul(&self.0.dequantize(&Device::Cpu)?.t()?)
        }
    }
}

struct Layer {
    attention_norm: Tensor,
    query_key_value: Matrix,
    attention_output: Matrix,
    feed_norm: Tensor,
    gate_up: Matrix,
    down: Matrix,
}

impl Layer {
    fn forward(
        &self,
        state: &Tensor,
        config: &Config,
        rotation: &Rotation,
        cache: &mut KvCache,
    ) -> Result<Tensor> {
        let &Config { heads, kv_heads, head_size, norm_epsilon, .. } = config;
        let projected = self.query_key_value.apply(&rms_norm(state, &self.attention_norm, norm_epsilon)?)?;
        let projected = projected.reshape(((), heads + 2 * kv_heads, head_size))?;
        let attended = cache.attend(
            &rotation.apply(&projected.narrow(1, 0, heads)?)?,
            &rotation.apply(&projected.narrow(1, heads, kv_heads)?)?,
            &projected.narrow(1, heads + kv_heads, kv_heads)?.contiguous()?,
        )?;
        let state = (state + self.attention_output.apply(&attended)?)?;
        let gated = swiglu(&self.gate_up.apply(&rms_norm(&state, &self.feed_norm, norm_epsilon)?)?)?;
        Ok((state + self.down.apply(&gated)?)?)
    }
}

pub struct Llama {
    pub config: Config,
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Tensor,
    output: Matrix,
}

/// What the network has read of one text.
pub struct Memory {
    caches: Vec<KvCache>,
    tokens: Vec<u32>,
}

impl Memory {
    /// Forgets all but what `prompt` begins with, and returns how much that is. It is never the whole prompt,
    /// whose last token must be read for its logits.
    pub fn keep_start_of(&mut self, prompt: &[u32]) -> usize {
        let shared = self.tokens.iter().zip(prompt).take_while(|(read, wanted)| read == wanted).count();
        self.tokens.truncate(shared.min(prompt.len().saturating_sub(1)));
        self.caches.iter_mut().for_each(|cache| cache.truncate(self.tokens.len()));
        self.tokens.len()
    }
}

impl Llama {
    pub fn new(config: Config, mut weights: Weights) -> Result<Self> {
        let mut take = |name: &str| weights.take(name).map(|tensor| Matrix(Arc::new(tensor)));
        let vector = |matrix: Matrix| matrix.0.dequantize(&Device::Cpu);
        let layers = (0..config.layers).map(|layer| {
            let mut take = |name: &str| take(&format!("{layer}.{name}"));
            Ok(Layer {
                attention_norm: vector(take("attention_norm")?)?,
                query_key_value: take("query_key_value")?,
                attention_output: take("attention_output")?,
                feed_norm: vector(take("feed_norm")?)?,
                gate_up: take("gate_up")?,
                down: take("down")?,
            })
        });
        let layers = layers.collect::<Result<_>>()?;
        let embedding = take("embedding")?;
        let output = if config.tied { embedding.clone() } else { take("output")? };
        Ok(Self { norm: vector(take("norm")?)?, config, embedding, layers, output })
    }

    pub fn blank_memory(&self) -> Result<Memory> {
        let caches = self.layers.iter().map(|_| KvCache::new(&self.config));
        Ok(Memory { caches: caches.collect::<candle_core::Result<_>>()?, tokens: Vec::new() })
    }

    /// Reads one or more tokens and returns the logits of the next. `after_layer` hears how many
    /// layers are done, and stops the work by failing.
    pub fn read(
        &self,
        tokens: &[u32],
        memory: &mut Memory,
        mut after_layer: impl FnMut(usize) -> Result<()>,
    ) -> Result<Vec<f32>> {
        let rotation = Rotation::new(&self.config, memory.tokens.len()..memory.tokens.len() + tokens.len())?;
        let mut state = self.embedding.0.embedding(&Tensor::new(tokens, &Device::Cpu)?)?;
        for (done, (layer, cache)) in (1..).zip(self.layers.iter().zip(&mut memory.caches)) {
            state = layer.forward(&state, &self.config, &rotation, cache)?;
            after_layer(done)?;
        }
        memory.tokens.extend(tokens);
        let last = state.narrow(0, tokens.len().saturating_sub(1), 1)?;
        let logits = self.output.apply(&rms_norm(&last, &self.norm, self.config.norm_epsilon)?)?;
        Ok(logits.flatten_all()?.to_vec1()?)
    }
}
