//! Weights in 8 or 4 bits, and their product with rows of numbers.

#[cfg(target_arch = "aarch64")]
mod arm;
mod kernel;
mod tile;
#[cfg(target_arch = "x86_64")]
mod x86;

use ndarray::{Array2, ArrayView2, Axis};
use rayon::prelude::*;

pub use kernel::{Kernel, MultiplyAdd};
pub use tile::BLOCK;
use tile::{Block, LANES, STEPS, Tile};

/// How a matrix's weights are rounded, by llama.cpp's names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Quantisation {
    Q8_0,
    Q4_0,
}

impl Quantisation {
    pub fn bytes_a_weight(self) -> f64 {
        let tile = if self == Self::Q8_0 { size_of::<Tile<8>>() } else { size_of::<Tile<4>>() };
        tile as f64 / (LANES * BLOCK) as f64
    }

    /// Makes an empty matrix for rows of `columns` numbers, a multiple of [`BLOCK`].
    pub fn matrix(self, rows: usize, columns: usize, kernel: Kernel) -> Box<dyn Matrix> {
        match self {
            Self::Q8_0 => Box::new(Tiled::<8>::with_room(rows, columns, kernel)),
            Self::Q4_0 => Box::new(Tiled::<4>::with_room(rows, columns, kernel)),
        }
    }
}

pub trait Matrix: Send + Sync {
    fn push_row(&mut self, row: &[f32]);

    fn row(&self, row: usize) -> Vec<f32>;

    /// For each row of `inputs`, its dot product with each row of the matrix. The inputs are rounded to 8 bits.
    /// One input's products do not depend on the others.
    fn apply(&self, inputs: ArrayView2<f32>) -> Array2<f32>;
}

struct Tiled<const BITS: usize> {
    /// A *strip* is the tiles of [`LANES`] rows, from left to right. The strips follow each other.
    tiles: Vec<Tile<BITS>>,
    rows: usize,
    /// The length of a row, in blocks.
    width: usize,
    kernel: Kernel,
}

impl<const BITS: usize> Tiled<BITS> {
    fn with_room(rows: usize, columns: usize, kernel: Kernel) -> Self {
        let width = columns / BLOCK;
        let mut tiles = Vec::with_capacity(rows.div_ceil(LANES) * width);
        ask_for_huge_pages(tiles.spare_capacity_mut());
        Self { tiles, rows: 0, width, kernel }
    }

    /// Rounds `inputs`, and lays their blocks out as [`Kernel::multiply`] takes them.
    fn blocks(&self, inputs: ArrayView2<f32>) -> Vec<Block> {
        let (count, inputs) = (inputs.nrows(), inputs.as_standard_layout());
        let (numbers, _) = inputs.as_slice().expect("a standard layout is one slice").as_chunks();
        let mut blocks = vec![Block::default(); numbers.len()];
        let columns = blocks.par_chunks_mut(count).enumerate().with_min_len(512_usize.div_ceil(count));
        columns.for_each(|(column, blocks)| {
            self.kernel.vectorised(
                #[inline(always)]
                |_| {
                    for (input, block) in blocks.iter_mut().enumerate() {
                        *block = Block::quantise(&numbers[input * self.width + column], Tile::<BITS>::ZERO);
                    }
                },
            );
        });
        blocks
    }
}

impl<const BITS: usize> Matrix for Tiled<BITS> {
    fn push_row(&mut self, row: &[f32]) {
        let (first, lane) = (self.rows / LANES * self.width, self.rows % LANES);
        self.tiles.resize(first + self.width, Tile::EMPTY);
        self.kernel.vectorised(
            #[inline(always)]
            |_| {
                for (tile, numbers) in self.tiles[first..].iter_mut().zip(row.as_chunks().0) {
                    tile.fill(lane, numbers);
                }
            },
        );
        self.rows += 1;
    }

    fn row(&self, row: usize) -> Vec<f32> {
        let lane = row % LANES;
        let mut numbers = Vec::new();
        for tile in &self.tiles[row / LANES * self.width..][..self.width] {
            let scale = tile.scales[lane].to_f32();
            let stored = (0..STEPS).flat_map(|step| tile.weights(step, lane));
            numbers.extend(stored.map(|weight| (i32::from(weight) - Tile::<BITS>::ZERO) as f32 * scale));
        }
        numbers
    }

    fn apply(&self, inputs: ArrayView2<f32>) -> Array2<f32> {
        let (count, blocks) = (inputs.nrows(), self.blocks(inputs));
        let mut products = Array2::zeros((count, self.rows));
        let columns = products.axis_chunks_iter_mut(Axis(1), LANES).into_par_iter();
        let strips = columns.zip(self.tiles.par_chunks(self.width));
        strips.for_each_with(vec![[0.0; LANES]; count], |totals, (mut products, strip)| {
            totals.fill([0.0; LANES]);
            self.kernel.multiply(strip, &blocks, totals);
            for (products, totals) in products.outer_iter_mut().zip(totals) {
                let products = products.into_slice().expect("a row's neighbours are a slice");
                products.copy_from_slice(&totals[..products.len()]);
            }
        });
        products
    }
}

/// Every token reads all weights, and with small pages much of that time goes on looking up addresses.
#[cfg(target_os = "linux")]
#[allow(unsafe_code, reason = "madvise has no safe wrapper")]
fn ask_for_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start = memory.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let length = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    // SAFETY: the range is empty or lies within `memory`, and this advice changes no contents.
    let _ = unsafe {
        rustix::mm::madvise(start.wrapping_add(skipped).cast(), length, rustix::mm::Advice::LinuxHugepage)
    };
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kernel_gives_the_same_bits_and_is_close_to_the_exact_product() {
        let mut random = fastrand::Rng::with_seed(1);
        for (quantisation, rounding) in [(Quantisation::Q8_0, 0.005), (Quantisation::Q4_0, 0.126)] {
            for (rows, columns, count) in [(1, 32, 1), (32, 64, 4), (37, 96, 7), (70, 320, 13)] {
                // The extremes show an overflow, and zeros a division by nothing.
                let mut numbers = |rows| {
                    Array2::from_shape_fn((rows, columns), |(row, column)| match row % 5 {
                        1 if column % BLOCK > 0 => 1.0,
                        1 | 2 => -1.0,
                        3 => 0.0,
                        _ => random.f32() * 2.0 - 1.0,
                    })
                };
                let (weights, inputs) = (numbers(rows), numbers(count));
                let matrix = |kernel| {
                    let mut matrix = quantisation.matrix(rows, columns, kernel);
                    weights.outer_iter().for_each(|row| matrix.push_row(row.as_slice().unwrap()));
                    matrix
                };
                let portable = matrix(Kernel::PORTABLE);
                let rounded = (0..rows).flat_map(|row| portable.row(row)).collect();
                let rounded = Array2::from_shape_vec((rows, columns), rounded).unwrap();
                assert!((&rounded - &weights).iter().all(|error| error.abs() < rounding));

                let products = portable.apply(inputs.view());
                let errors = &products - inputs.dot(&rounded.t());
                assert!(errors.iter().all(|error| error.abs() < 0.1), "{errors}");
                for kernel in Kernel::available() {
                    assert_eq!(matrix(kernel).apply(inputs.view()), products, "{kernel:?}");
                }
            }
        }
    }
}
