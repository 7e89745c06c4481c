//! Causal attention over the keys and values that a layer has seen so far.
//!
//! A query's sums are always made in one order, so a result is the same however the tokens were batched.

use ndarray::Array2;
use rayon::prelude::*;

use super::config::LlamaConfig;
use super::matrix::{Kernel, MultiplyAdd};
use super::sequence::{PAGE, Row, Sequence};
use crate::model::builtin::softmax;

/// How many queries are worked on at once, so that each load of keys or values serves them all.
const TOGETHER: usize = 4;

/// Where a new token stands.
#[derive(Clone, Copy)]
pub struct Place {
    /// The index of its sequence in the batch.
    pub sequence: usize,
    pub position: usize,
}

/// The sine and cosine of each rotary angle, for each new token.
pub struct Rotation(Array2<(f32, f32)>);

impl Rotation {
    pub fn new(config: &LlamaConfig, places: &[Place]) -> Self {
        let pairs = config.head_size / 2;
        Self(Array2::from_shape_fn((places.len(), pairs), |(row, pair)| {
            let rate = config.rope_base.powf(-(pair as f64) / pairs as f64);
            let (sin, cos) = (places[row].position as f64 * rate).sin_cos();
            (sin as f32, cos as f32)
        }))
    }

    /// Turns the first `heads` heads of each token. The hub's checkpoints pair a head's two halves.
    pub fn apply(&self, tokens: &mut Array2<f32>, heads: usize) {
        for (token, angles) in tokens.outer_iter_mut().zip(self.0.outer_iter()) {
            let token = token.into_slice().expect("a product's rows are slices");
            let angles = angles.to_slice().expect("a new array's rows are slices");
            for head in token.chunks_exact_mut(2 * angles.len()).take(heads) {
                let (first, second) = head.split_at_mut(angles.len());
                for ((a, b), (sin, cos)) in first.iter_mut().zip(second).zip(angles) {
                    (*a, *b) = (*a * cos - *b * sin, *a * sin + *b * cos);
                }
            }
        }
    }
}

/// One head's query for one token.
struct Query<'a> {
    place: Place,
    numbers: &'a [f32],
    /// Gets what the query attends to.
    output: &'a mut [f32],
}

/// Stores the keys and values of new tokens in their sequences, and returns what their queries attend to.
/// `projected` has a row for each of `places`, with its queries, keys and values.
pub fn attend(
    projected: &Array2<f32>,
    places: &[Place],
    sequences: &mut [&mut Sequence],
    layer: usize,
    config: &LlamaConfig,
) -> Array2<f32> {
    let &LlamaConfig { heads, kv_heads, head_size, .. } = config;
    let mut attended = Array2::zeros((places.len(), heads * head_size));
    let mut by_kv_head: Vec<Vec<Query<'_>>> = (0..kv_heads).map(|_| Vec::new()).collect();
    for ((token, outputs), &place) in projected.outer_iter().zip(attended.outer_iter_mut()).zip(places) {
        let token = token.to_slice().expect("a product's rows are slices");
        let part = |index: usize| &token[index * head_size..][..head_size];
        for head in 0..kv_heads {
            let (key, value) = (part(heads + head), part(heads + kv_heads + head));
            sequences[place.sequence].store(layer * kv_heads + head, place.position, key, value);
        }
        let outputs = outputs.into_slice().expect("a new array's rows are slices");
        for (head, output) in outputs.chunks_exact_mut(head_size).enumerate() {
            by_kv_head[head / (heads / kv_heads)].push(Query { place, numbers: part(head), output });
        }
    }

    let mut tasks = Vec::new();
    for (head, queries) in (layer * kv_heads..).zip(&mut by_kv_head) {
        for of_one_sequence in queries.chunk_by_mut(|a, b| a.place.sequence == b.place.sequence) {
            tasks.extend(of_one_sequence.chunks_mut(TOGETHER).map(|queries| (head, queries)));
        }
    }
    let kernel = Kernel::best();
    tasks.into_par_iter().for_each(|(head, queries)| {
        let sequence = &sequences[queries[0].place.sequence];
        kernel.vectorised(
            #[inline(always)]
            |multiply_add| attend_together(queries, sequence, head, multiply_add),
        );
    });
    attended
}

/// Fills in the outputs of at most [`TOGETHER`] queries to one head, which are in the order of their positions.
#[inline(always)]
fn attend_together(queries: &mut [Query<'_>], sequence: &Sequence, head: usize, multiply_add: MultiplyAdd) {
    let last = queries.len() - 1;
    let (head_size, pages) = (queries[last].numbers.len(), queries[last].place.position / PAGE + 1);
    let numbers: [&[f32]; TOGETHER] = std::array::from_fn(|index| queries[index.min(last)].numbers);
    let scale = (head_size as f32).sqrt().recip();

    let mut shares: [Vec<f32>; TOGETHER] = std::array::from_fn(|_| Vec::with_capacity(pages * PAGE));
    for page in 0..pages {
        let keys = sequence.head_page(head, page, head_size).keys;
        let scores = add_weighted([[0.0; PAGE]; TOGETHER], numbers, keys, multiply_add);
        for (shares, scores) in shares.iter_mut().zip(&scores) {
            shares.extend_from_slice(scores);
        }
    }
    for (shares, query) in shares.iter_mut().zip(&*queries) {
        let (past, future) = shares.split_at_mut(query.place.position + 1);
        for score in past.iter_mut() {
            *score *= scale;
        }
        softmax(past);
        future.fill(0.0);
    }

    let mut mixed = vec![[[0.0; PAGE]; TOGETHER]; head_size.div_ceil(PAGE)];
    for page in 0..pages {
        let weights = std::array::from_fn(|index| &shares[index][page * PAGE..]);
        for (sums, values) in mixed.iter_mut().zip(sequence.head_page(head, page, head_size).values) {
            *sums = add_weighted(*sums, weights, values, multiply_add);
        }
    }
    for (index, query) in queries.iter_mut().enumerate() {
        for (output, sums) in query.output.chunks_mut(PAGE).zip(&mixed) {
            output.copy_from_slice(&sums[index][..output.len()]);
        }
    }
}

/// Adds to each query's `sums` every one of `rows`, times that query's weight for the row.
#[inline(always)]
fn add_weighted(
    sums: [[f32; PAGE]; TOGETHER],
    weights: [&[f32]; TOGETHER],
    rows: &[Row],
    multiply_add: MultiplyAdd,
) -> [[f32; PAGE]; TOGETHER] {
    // Named one by one, the sums stay in registers.
    let [mut a, mut b, mut c, mut d] = sums;
    let [for_a, for_b, for_c, for_d] = weights.map(|weights| &weights[..rows.len()]);
    for (index, row) in rows.iter().enumerate() {
        let numbers = row.numbers();
        add_multiple(&mut a, for_a[index], &numbers, multiply_add);
        add_multiple(&mut b, for_b[index], &numbers, multiply_add);
        add_multiple(&mut c, for_c[index], &numbers, multiply_add);
        add_multiple(&mut d, for_d[index], &numbers, multiply_add);
    }
    [a, b, c, d]
}

#[inline(always)]
fn add_multiple(sums: &mut [f32; PAGE], weight: f32, numbers: &[f32; PAGE], multiply_add: MultiplyAdd) {
    for lane in 0..PAGE {
        sums[lane] = multiply_add.of(weight, numbers[lane], sums[lane]);
    }
}
