//! The Llama network: loading its weights, and reading tokens to score the next.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use ndarray::{Array1, Array2, Axis};
use rayon::prelude::*;

use super::attention::{Place, Rotation, attend};
use super::config::LlamaConfig;
use super::files::ModelFiles;
use super::listener::Listener;
use super::matrix::{Kernel, Matrix, Quantisation};
use super::sequence::Sequence;
use crate::model::Status;
use crate::model::builtin::Checkpoint;
use crate::model::builtin::softmax::exp;

/// Stacks tensors, each given by its name and its number of rows, so that one product serves them all.
fn load_matrix(
    checkpoint: &Checkpoint,
    quantisation: Quantisation,
    columns: usize,
    parts: &[(String, usize)],
) -> Result<Box<dyn Matrix>> {
    let mut matrix = quantisation.matrix(parts.iter().map(|(_, rows)| rows).sum(), columns, Kernel::best());
    for (name, rows) in parts {
        checkpoint.read_rows(name, &[*rows, columns], |row| matrix.push_row(row))?;
    }
    Ok(matrix)
}

fn rms_norm(state: &Array2<f32>, weights: &Array1<f32>, config: &LlamaConfig) -> Array2<f32> {
    let mut normed = state.clone();
    for mut row in normed.outer_iter_mut() {
        let inverse = (row.dot(&row) / row.len() as f32 + config.norm_epsilon).sqrt().recip();
        row.zip_mut_with(weights, |number, weight| *number = *number * inverse * weight);
    }
    normed
}

/// SwiGLU: the second half of each row, gated by the first half.
fn gated(gate_up: &Array2<f32>) -> Array2<f32> {
    let (width, kernel) = (gate_up.ncols() / 2, Kernel::best());
    let mut gated = Array2::zeros((gate_up.nrows(), width));
    gated.outer_iter_mut().into_par_iter().zip(gate_up.outer_iter()).for_each(|(outputs, row)| {
        let outputs = outputs.into_slice().expect("a new array's rows are slices");
        let (gates, ups) = row.to_slice().expect("a product's rows are slices").split_at(width);
        kernel.vectorised(
            #[inline(always)]
            |_| {
                for ((output, gate), up) in outputs.iter_mut().zip(gates).zip(ups) {
                    *output = gate / (1.0 + exp(-gate)) * up;
                }
            },
        );
    });
    gated
}

struct Layer {
    attention_norm: Array1<f32>,
    query_key_value: Box<dyn Matrix>,
    attention_output: Box<dyn Matrix>,
    feed_norm: Array1<f32>,
    gate_up: Box<dyn Matrix>,
    down: Box<dyn Matrix>,
}

impl Layer {
    fn load(checkpoint: &Checkpoint, config: &LlamaConfig, layer: usize) -> Result<Self> {
        let &LlamaConfig { hidden, intermediate, .. } = config;
        let (queries, keys) = (config.heads * config.head_size, config.kv_heads * config.head_size);
        let name = |part: &str| format!("model.layers.{layer}.{part}.weight");
        let matrix = |columns, parts: &[(&str, usize)]| {
            let parts: Vec<_> = parts.iter().map(|&(part, rows)| (name(part), rows)).collect();
            load_matrix(checkpoint, config.quantisation, columns, &parts)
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
}

pub struct Llama {
    pub config: LlamaConfig,
    embedding: Box<dyn Matrix>,
    layers: Vec<Layer>,
    norm: Array1<f32>,
    /// `None` where the embedding also scores the next token.
    output: Option<Box<dyn Matrix>>,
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
        let load_words = |name: &str| {
            load_matrix(&checkpoint, Quantisation::Q8_0, config.hidden, &[(name.into(), config.vocabulary)])
        };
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

    /// Reads one or more further tokens into each of several sequences, in one pass over the weights. Returns a row
    /// for each sequence, with the logits of its next token.
    pub fn read(&self, batch: Vec<(&mut Sequence, &[u32])>) -> Array2<f32> {
        let config = &self.config;
        let (mut sequences, mut places, mut last_rows) = (Vec::new(), Vec::new(), Vec::new());
        let mut embedded = Vec::new();
        for (index, (sequence, tokens)) in batch.into_iter().enumerate() {
            for (position, &token) in (sequence.tokens.len()..).zip(tokens) {
                places.push(Place { sequence: index, position });
                embedded.extend(self.embedding.row(token as usize));
            }
            last_rows.push(places.len() - 1);
            sequence.extend(tokens, config);
            sequences.push(sequence);
        }
        let shape = (places.len(), config.hidden);
        let mut state = Array2::from_shape_vec(shape, embedded).expect("each token has an embedding");
        let rotation = Rotation::new(config, &places);
        // From outside the pool, each of the many small products would have to wake it and wait.
        rayon::scope(|_| {
            for (index, layer) in self.layers.iter().enumerate() {
                let normed = rms_norm(&state, &layer.attention_norm, config);
                let mut projected = layer.query_key_value.apply(normed.view());
                if config.rotates[index] {
                    rotation.apply(&mut projected, config.heads + config.kv_heads);
                }
                let attended = attend(&projected, &places, &mut sequences, index, config);
                state += &layer.attention_output.apply(attended.view());

                let normed = rms_norm(&state, &layer.feed_norm, config);
                state += &layer.down.apply(gated(&layer.gate_up.apply(normed.view())).view());
            }
            let last = rms_norm(&state.select(Axis(0), &last_rows), &self.norm, config);
            self.output.as_ref().unwrap_or(&self.embedding).apply(last.view())
        })
    }
}
