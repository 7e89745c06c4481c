//! The Llama network.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use rayon::prelude::*;

use super::attention::{KvCache, Rotation};
use super::config::Config;
use super::files::Files;
use super::listener::Listener;
use super::matrix::Matrix;
use crate::model::Status;
use crate::model::builtin::Checkpoint;

/// Stacks tensors, each given by its name and its number of rows, so that one product serves them all.
fn load_matrix(checkpoint: &Checkpoint, columns: usize, parts: &[(String, usize)]) -> Result<Matrix> {
    let mut matrix = Matrix::with_room(parts.iter().map(|(_, rows)| rows).sum(), columns);
    for (name, rows) in parts {
        checkpoint.read_rows(name, &[*rows, columns], |row| matrix.push_row(row))?;
    }
    Ok(matrix)
}

fn rms_norm(state: ArrayView2<f32>, weights: &Array1<f32>, config: &Config) -> Array2<f32> {
    let sizes =
        state.map_axis(Axis(1), |row| (row.dot(&row) / row.len() as f32 + config.norm_epsilon).sqrt());
    &state / sizes.insert_axis(Axis(1)) * weights
}

struct Layer {
    attention_norm: Array1<f32>,
    query_key_value: Matrix,
    attention_output: Matrix,
    feed_norm: Array1<f32>,
    gate_up: Matrix,
    down: Matrix,
}

impl Layer {
    fn load(checkpoint: &Checkpoint, config: &Config, layer: usize) -> Result<Self> {
        let &Config { hidden, intermediate, .. } = config;
        let (queries, keys) = (config.heads * config.head_size, config.kv_heads * config.head_size);
        let name = |part: &str| format!("model.layers.{layer}.{part}.weight");
        let matrix = |columns, parts: &[(&str, usize)]| {
            load_matrix(
                checkpoint,
                columns,
                &Vec::from_iter(parts.iter().map(|&(part, rows)| (name(part), rows))),
            )
        };
        Ok(Self {
            attention_norm: checkpoint.read(&name("input_layernorm"), hidden)?,
            query_key_value: matrix(
                hidden,
                &[("self_attn.q_proj", queries), ("self_attn.k_proj", keys), ("self_attn.v_proj", keys)],
            )?,
            attention_output: matrix(queries, &[("self_attn.o_proj", hidden)])?,
            feed_norm: checkpoint.read(&name("post_attention_layernorm"), hidden)?,
            gate_up: matrix(hidden, &[("mlp.gate_proj", intermediate), ("mlp.up_proj", intermediate)])?,
            down: matrix(intermediate, &[("mlp.down_proj", hidden)])?,
        })
    }

    /// `state` has a row for each new position.
    fn forward(&self, state: &mut Array2<f32>, config: &Config, rotation: &Rotation, cache: &mut KvCache) {
        let projected =
            self.query_key_value.apply(rms_norm(state.view(), &self.attention_norm, config).view());
        *state += &self.attention_output.apply(cache.attend(projected, config, rotation).view());
        let gate_up = self.gate_up.apply(rms_norm(state.view(), &self.feed_norm, config).view());
        let (gate, up) = gate_up.view().split_at(Axis(1), config.intermediate);
        let gated = Zip::from(gate).and(up).map_collect(|gate, up| gate / (1.0 + (-gate).exp()) * up);
        *state += &self.down.apply(gated.view());
    }
}

pub struct Llama {
    pub config: Config,
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Array1<f32>,
    /// `None` where the embedding also scores the next token.
    output: Option<Matrix>,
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
    pub fn load(files: &Files, listener: &Listener) -> Result<Self> {
        let (checkpoint, config) = (Checkpoint::open(&files.weights)?, files.config.clone());
        let started = AtomicUsize::new(0);
        let layer = |layer| {
            let percent = 100 * started.fetch_add(1, Ordering::Relaxed) / config.layers;
            listener.status(Status::Loading(format!("Loading the model: {percent}%")))?;
            Layer::load(&checkpoint, &config, layer)
        };
        let words = |name: &str| load_matrix(&checkpoint, config.hidden, &[(name.into(), config.vocabulary)]);
        let (embedding, layers) = rayon::join(
            || words("model.embed_tokens.weight"),
            || (0..config.layers).into_par_iter().map(layer).collect::<Result<_>>(),
        );
        Ok(Self {
            embedding: embedding?,
            layers: layers?,
            norm: checkpoint.read("model.norm.weight", config.hidden)?,
            output: (!config.tied).then(|| words("lm_head.weight")).transpose()?,
            config,
        })
    }

    pub fn blank_memory(&self) -> Memory {
        Memory {
            caches: self.layers.iter().map(|_| KvCache::new(&self.config)).collect(),
            tokens: Vec::new(),
        }
    }

    /// Reads one or more tokens and returns the logits of the next. `after_layer` hears how many
    /// layers are done, and stops the work by failing.
    pub fn read(
        &self,
        tokens: &[u32],
        memory: &mut Memory,
        mut after_layer: impl FnMut(usize) -> Result<()> + Send,
    ) -> Result<Vec<f32>> {
        let config = &self.config;
        let rotation = Rotation::new(config, memory.tokens.len()..memory.tokens.len() + tokens.len());
        let embedded = tokens.iter().flat_map(|&token| self.embedding.row(token as usize));
        let mut state = Array2::from_shape_vec((tokens.len(), config.hidden), embedded.collect())?;
        // From outside the pool, each of the many small products would have to wake it and wait.
        rayon::scope(|_| {
            for (done, (layer, cache)) in (1..).zip(self.layers.iter().zip(&mut memory.caches)) {
                layer.forward(&mut state, config, &rotation, cache);
                after_layer(done)?;
            }
            memory.tokens.extend(tokens);
            let last = rms_norm(state.slice(s![-1.., ..]), &self.norm, config);
            Ok(self.output.as_ref().unwrap_or(&self.embedding).apply(last.view()).into_raw_vec_and_offset().0)
        })
    }
}
