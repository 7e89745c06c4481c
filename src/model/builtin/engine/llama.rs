//! The Llama network: loading its weights, and reading tokens to score the next.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use ndarray::{Array1, Array2, ArrayView2, Axis, Zip, s};
use rayon::prelude::*;

use super::attention::{KvCache, Rotation};
use super::config::LlamaConfig;
use super::files::ModelFiles;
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

fn rms_norm(state: ArrayView2<f32>, weights: &Array1<f32>, config: &LlamaConfig) -> Array2<f32> {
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
    fn load(checkpoint: &Checkpoint, config: &LlamaConfig, layer: usize) -> Result<Self> {
        let &LlamaConfig { hidden, intermediate, .. } = config;
        let (queries, keys) = (config.heads * config.head_size, config.kv_heads * config.head_size);
        let name = |part: &str| format!("model.layers.{layer}.{part}.weight");
        let matrix = |columns, parts: &[(&str, usize)]| {
            let parts: Vec<_> = parts.iter().map(|&(part, rows)| (name(part), rows)).collect();
            load_matrix(checkpoint, columns, &parts)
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

    /// Adds the layer's attention and then its feed-forward part to `state`, which has a row for each new position.
    fn forward(
        &self,
        state: &mut Array2<f32>,
        config: &LlamaConfig,
        rotation: &Rotation,
        cache: &mut KvCache,
    ) {
        let normed = rms_norm(state.view(), &self.attention_norm, config);
        let attended = cache.attend(self.query_key_value.apply(normed.view()), config, rotation);
        *state += &self.attention_output.apply(attended.view());

        let normed = rms_norm(state.view(), &self.feed_norm, config);
        let gate_up = self.gate_up.apply(normed.view());
        let (gate, up) = gate_up.view().split_at(Axis(1), config.intermediate);
        let gated = Zip::from(gate).and(up).map_collect(|gate, up| gate / (1.0 + (-gate).exp()) * up);
        *state += &self.down.apply(gated.view());
    }
}

pub struct Llama {
    pub config: LlamaConfig,
    embedding: Matrix,
    layers: Vec<Layer>,
    norm: Array1<f32>,
    /// `None` where the embedding also scores the next token.
    output: Option<Matrix>,
}

/// What the network has read of one text.
pub struct Sequence {
    caches: Vec<KvCache>,
    tokens: Vec<u32>,
}

impl Sequence {
    /// Forgets all but what `prompt` begins with, and returns how many tokens are kept. That is never the
    /// whole prompt, whose last token must be read for its logits.
    pub fn keep_start_of(&mut self, prompt: &[u32]) -> usize {
        let shared = self.tokens.iter().zip(prompt).take_while(|(read, wanted)| read == wanted).count();
        self.tokens.truncate(shared.min(prompt.len().saturating_sub(1)));
        self.caches.iter_mut().for_each(|cache| cache.truncate(self.tokens.len()));
        self.tokens.len()
    }
}

impl Llama {
    pub fn load(files: &ModelFiles, listener: &Listener) -> Result<Self> {
        let (checkpoint, config) = (Checkpoint::open(&files.weights)?, files.config.clone());
        let started = AtomicUsize::new(0);
        let load_layer = |layer| {
            let percent = 100 * started.fetch_add(1, Ordering::Relaxed) / config.layers;
            listener.status(Status::Loading(format!("Loading the model: {percent}%")))?;
            Layer::load(&checkpoint, &config, layer)
        };
        let load_words =
            |name: &str| load_matrix(&checkpoint, config.hidden, &[(name.into(), config.vocabulary)]);
        let (embedding, layers) = rayon::join(
            || load_words("model.embed_tokens.weight"),
            || (0..config.layers).into_par_iter().map(load_layer).collect::<Result<_>>(),
        );
        Ok(Self {
            embedding: embedding?,
            layers: layers?,
            norm: checkpoint.read("model.norm.weight", config.hidden)?,
            output: if config.tied { None } else { Some(load_words("lm_head.weight")?) },
            config,
        })
    }

    pub fn empty_sequence(&self) -> Sequence {
        Sequence {
            caches: self.layers.iter().map(|_| KvCache::new(&self.config)).collect(),
            tokens: Vec::new(),
        }
    }

    /// Reads one or more tokens and returns the logits of the next. `after_layer` hears how many
    /// layers are done, and stops the work by failing.
    pub fn read(
        &self,
        tokens: &[u32],
        sequence: &mut Sequence,
        mut after_layer: impl FnMut(usize) -> Result<()> + Send,
    ) -> Result<Vec<f32>> {
        let config = &self.config;
        let rotation = Rotation::new(config, sequence.tokens.len()..sequence.tokens.len() + tokens.len());
        let embedded = tokens.iter().flat_map(|&token| self.embedding.row(token as usize));
        let mut state = Array2::from_shape_vec((tokens.len(), config.hidden), embedded.collect())?;
        // From outside the pool, each of the many small products would have to wake it and wait.
        rayon::scope(|_| {
            for (done, (layer, cache)) in (1..).zip(self.layers.iter().zip(&mut sequence.caches)) {
                layer.forward(&mut state, config, &rotation, cache);
                after_layer(done)?;
            }
            sequence.tokens.extend(tokens);
            let last = rms_norm(state.slice(s![-1.., ..]), &self.norm, config);
            let scores = self.output.as_ref().unwrap_or(&self.embedding).apply(last.view());
            Ok(scores.into_raw_vec_and_offset().0)
        })
    }
}
