//! Causal attention over the keys and values that a layer has seen so far.

use std::ops::Range;

use ndarray::linalg::general_mat_mul;
use ndarray::{Array2, ArrayView2, Axis, s};
use rayon::prelude::*;

use super::config::LlamaConfig;
use crate::model::builtin::softmax;

/// How many positions' queries are scored at once. A small block keeps the scores small, and skips most of the
/// keys that lie in its future.
const QUERY_BLOCK: usize = 32;

/// The sine and cosine of each rotary angle, for a run of positions.
pub struct Rotation(Array2<(f32, f32)>);

impl Rotation {
    pub fn new(config: &LlamaConfig, positions: Range<usize>) -> Self {
        let pairs = config.head_size / 2;
        Self(Array2::from_shape_fn((positions.len(), pairs), |(row, pair)| {
            let rate = config.rope_base.powf(-(pair as f64) / pairs as f64);
            let (sin, cos) = ((positions.start + row) as f64 * rate).sin_cos();
            (sin as f32, cos as f32)
        }))
    }

    /// Turns the first `heads` heads of each position. The hub's checkpoints pair a head's two halves.
    fn apply(&self, positions: &mut Array2<f32>, heads: usize) {
        for (mut position, angles) in positions.outer_iter_mut().zip(self.0.outer_iter()) {
            let position = position.as_slice_mut().expect("a product's rows are slices");
            for head in position.chunks_exact_mut(2 * angles.len()).take(heads) {
                let (first, second) = head.split_at_mut(angles.len());
                for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(angles) {
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
            }
        }
    }
}

/// What one key-value head has seen, a row for each position.
#[derive(Clone)]
struct Head {
    keys: Array2<f32>,
    values: Array2<f32>,
}

impl Head {
    /// Returns what `queries` attend to. They have a row for each position from `first` on, which holds all the
    /// query heads that share these keys.
    fn attend(&self, queries: ArrayView2<f32>, first: usize) -> Array2<f32> {
        let (size, seen) = (self.keys.ncols(), first + queries.nrows());
        let query_heads = queries.ncols() / size;
        let scaled = &queries / (size as f32).sqrt();
        let by_head = scaled.to_shape((queries.nrows() * query_heads, size)).expect("heads fill the rows");
        let mut shares = Array2::zeros((by_head.nrows(), seen));
        general_mat_mul(1.0, &by_head, &self.keys.slice(s![..seen, ..]).t(), 0.0, &mut shares);
        for (row, mut scores) in shares.outer_iter_mut().enumerate() {
            let scores = scores.as_slice_mut().expect("a new array's rows are slices");
            let (past, future) = scores.split_at_mut(first + row / query_heads + 1);
            softmax(past);
            future.fill(0.0);
        }
        let mixed = shares.dot(&self.values.slice(s![..seen, ..]));
        mixed.to_shape(queries.dim()).expect("heads fill the rows").into_owned()
    }
}

/// One layer's keys and values.
pub struct KvCache(Vec<Head>);

impl KvCache {
    pub fn new(config: &LlamaConfig) -> Self {
        let empty = Array2::zeros((0, config.head_size));
        Self(vec![Head { keys: empty.clone(), values: empty }; config.kv_heads])
    }

    /// Adds new positions, each a row of its queries, keys and values, and returns what their queries attend to.
    pub fn attend(
        &mut self,
        mut projected: Array2<f32>,
        config: &LlamaConfig,
        rotation: &Rotation,
    ) -> Array2<f32> {
        let &LlamaConfig { heads, kv_heads, head_size, .. } = config;
        rotation.apply(&mut projected, heads + kv_heads);
        let earlier = self.0[0].keys.nrows();
        let column = |head: usize| projected.slice(s![.., head * head_size..(head + 1) * head_size]);
        for (index, head) in self.0.iter_mut().enumerate() {
            head.keys.append(Axis(0), column(heads + index)).expect("heads have one size");
            head.values.append(Axis(0), column(heads + kv_heads + index)).expect("heads have one size");
        }
        // Each part holds its queries at first, and then what they attend to.
        let mut attended = projected.slice(s![.., ..heads * head_size]).to_owned();
        let groups = attended.axis_chunks_iter_mut(Axis(1), heads / kv_heads * head_size);
        groups.into_par_iter().zip(&self.0).for_each(|(mut group, head)| {
            let blocks = group.axis_chunks_iter_mut(Axis(0), QUERY_BLOCK).into_par_iter();
            blocks.enumerate().for_each(|(index, mut block)| {
                let mixed = head.attend(block.view(), earlier + index * QUERY_BLOCK);
                block.assign(&mixed);
            });
        });
        attended
    }

    pub fn truncate(&mut self, length: usize) {
        for rows in self.0.iter_mut().flat_map(|head| [&mut head.keys, &mut head.values]) {
            rows.slice_collapse(s![..length, ..]);
        }
    }
}
