//! Weights in 8 bits, and their product with rows of numbers. The rounding is that of llama.cpp's Q8_0.

#[cfg(target_arch = "aarch64")]
mod arm;
mod kernel;
#[cfg(target_arch = "x86_64")]
mod x86;

use half::f16;
use ndarray::{Array2, ArrayView2};
use rayon::prelude::*;

use kernel::Kernel;

/// This many numbers of a row share a scale.
pub const BLOCK: usize = 32;
/// This many rows are worked on side by side, one in each lane of a vector.
const LANES: usize = 16;
/// A lane multiplies this many bytes in one step.
const STEP: usize = 4;
const STEPS: usize = BLOCK / STEP;

/// One block of each of [`LANES`] rows. A step's bytes lie together, so no sum ever has to cross lanes.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Tile {
    steps: [[[i8; STEP]; LANES]; STEPS],
    scales: [f32; LANES],
}

/// One block of a row.
#[derive(Clone, Copy)]
struct Block {
    steps: [[i8; STEP]; STEPS],
    scale: f32,
    /// The sum of the block's bytes.
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    sum: i32,
}

impl Block {
    /// Rounds numbers to bytes that share a scale.
    fn quantise(numbers: &[f32; BLOCK]) -> Self {
        // Magnitudes are ordered as their bits are, and a maximum of integers vectorises.
        let largest = f32::from_bits(numbers.iter().fold(0, |bits, number| number.abs().to_bits().max(bits)));
        let scale = largest / 127.0;
        let inverse = if scale.is_normal() { scale.recip() } else { 0.0 };
        // Adding 1.5 × 2²³ leaves the nearest integer in the lowest bits.
        let bytes = numbers.map(|number| (number * inverse + 12_582_912.0).to_bits() as i8);
        let sum = bytes.iter().map(|&byte| i32::from(byte)).sum();
        Self { steps: bytemuck::cast(bytes), scale: f16::from_f32(scale).to_f32(), sum }
    }
}

fn blocks(row: &[f32]) -> impl Iterator<Item = Block> {
    row.as_chunks().0.iter().map(Block::quantise)
}

pub struct Matrix {
    /// The tiles of the first [`LANES`] rows from left to right, then the tiles of the next rows.
    tiles: Vec<Tile>,
    rows: usize,
    /// The length of a row, in blocks.
    width: usize,
    kernel: Kernel,
}

impl Matrix {
    /// Makes an empty matrix for rows of `columns` numbers, a multiple of [`BLOCK`].
    pub fn with_room(rows: usize, columns: usize) -> Self {
        let width = columns / BLOCK;
        let tiles = Vec::with_capacity(rows.div_ceil(LANES) * width);
        Self { tiles, rows: 0, width, kernel: Kernel::best() }
    }

    pub fn push_row(&mut self, row: &[f32]) {
        let (first, lane) = (self.rows / LANES * self.width, self.rows % LANES);
        let zeros = Tile { steps: [[[0; STEP]; LANES]; STEPS], scales: [0.0; LANES] };
        self.tiles.resize(first + self.width, zeros);
        for (tile, block) in self.tiles[first..].iter_mut().zip(blocks(row)) {
            tile.scales[lane] = block.scale;
            for (lanes, bytes) in tile.steps.iter_mut().zip(block.steps) {
                lanes[lane] = bytes;
            }
        }
        self.rows += 1;
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let (tiles, lane) = (&self.tiles[row / LANES * self.width..][..self.width], row % LANES);
        tiles.iter().flat_map(move |tile| {
            let bytes = tile.steps.iter().flat_map(move |lanes| lanes[lane]);
            bytes.map(move |byte| f32::from(byte) * tile.scales[lane])
        })
    }

    /// For each row of `inputs`, its dot product with each row of the matrix. The inputs are rounded as the
    /// weights are.
    pub fn apply(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let (count, inputs) = (inputs.nrows(), inputs.as_standard_layout());
        let inputs: Vec<Block> = blocks(inputs.as_slice().expect("a standard layout is one slice")).collect();
        let mut products = vec![[0.0; LANES]; self.tiles.len() / self.width * count];
        let strips = self.tiles.par_chunks(self.width).zip(products.par_chunks_mut(count));
        strips.for_each(|(tiles, products)| self.kernel.multiply(tiles, &inputs, products));
        // The products lie by strip of rows, and the result must lie by input.
        let mut by_input = Vec::with_capacity(count * (self.rows + LANES));
        for input in 0..count {
            products[input..].iter().step_by(count).for_each(|lanes| by_input.extend_from_slice(lanes));
            by_input.truncate((input + 1) * self.rows);
        }
        Array2::from_shape_vec((count, self.rows), by_input).expect("each input has a product for each row")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_same_bits_and_is_close_to_the_exact_product() {
        let mut random = fastrand::Rng::with_seed(1);
        for (rows, columns, count) in [(1, 32, 1), (16, 64, 4), (37, 96, 7), (50, 320, 13)] {
            // The extremes show an overflow, and zeros a division by nothing.
            let mut numbers = |rows| {
                Array2::from_shape_fn((rows, columns), |(row, _)| match row % 5 {
                    1 => 1.0,
                    2 => -1.0,
                    3 => 0.0,
                    _ => random.f32() * 2.0 - 1.0,
                })
            };
            let (weights, inputs) = (numbers(rows), numbers(count));
            let mut matrix = Matrix::with_room(rows, columns);
            weights.outer_iter().for_each(|row| matrix.push_row(row.as_slice().unwrap()));
            assert!(matrix.row(rows - 1).zip(weights.row(rows - 1)).all(|(a, b)| (a - b).abs() < 0.005));

            matrix.kernel = Kernel::PORTABLE;
            let portable = matrix.apply(inputs.view());
            let errors = &portable - inputs.dot(&weights.t());
            assert!(errors.iter().all(|error| error.abs() < 0.1), "{errors}");
            for kernel in Kernel::available() {
                matrix.kernel = kernel;
                assert_eq!(matrix.apply(inputs.view()), portable, "{kernel:?}");
            }
        }
    }
}
