//! How weights and inputs are rounded, and how they lie in memory. The rounding is that of llama.cpp's Q8_0 and Q4_0.

use half::f16;

use crate::model::builtin::softmax::ROUNDER;

/// This many numbers of a row share a scale.
pub const BLOCK: usize = 32;
/// This many rows are worked on side by side, one in each lane of a few vectors.
pub const LANES: usize = 32;
/// A lane multiplies this many bytes in one step.
pub const STEP: usize = 4;
pub const STEPS: usize = BLOCK / STEP;

/// One block of each of [`LANES`] rows, at `BITS` bits a weight, which is 8 or 4.
///
/// A line holds one step's bytes of every row, so no sum ever has to cross lanes. At 4 bits, the low halves of
/// the bytes hold the first four steps and the high halves the last four.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub struct Tile<const BITS: usize> {
    pub lines: [[[u8; STEP]; LANES]; BITS],
    pub scales: [f16; LANES],
}

impl<const BITS: usize> Tile<BITS> {
    /// The stored value of a weight of zero. Weights are unsigned, as the x86 instructions want one side so.
    pub const ZERO: i32 = 1 << (BITS - 1);
    pub const EMPTY: Self = Self { lines: [[[0; STEP]; LANES]; BITS], scales: [f16::ZERO; LANES] };

    /// Rounds `numbers` into an empty lane.
    #[inline(always)]
    pub fn fill(&mut self, lane: usize, numbers: &[f32; BLOCK]) {
        let mut bytes = [0; BLOCK];
        if BITS == 8 {
            let block = Block::quantise(numbers, 0);
            self.scales[lane] = f16::from_f32(block.scale);
            bytes = bytemuck::cast::<_, [u8; BLOCK]>(block.steps).map(|byte| byte ^ 0x80);
        } else {
            // The number that is furthest from zero becomes -8, which has no positive twin.
            let largest = largest_size(numbers);
            let scale = numbers.iter().find(|number| number.abs() == largest).unwrap_or(&largest) / -8.0;
            self.scales[lane] = f16::from_f32(scale);
            let inverse = inverse(scale);
            for (byte, number) in bytes.iter_mut().zip(numbers) {
                *byte = (((number * inverse + 8.5).floor() + ROUNDER).to_bits() as u8).min(15);
            }
        }
        let mut steps: [u32; STEPS] = bytemuck::cast(bytes);
        for step in BITS..STEPS {
            steps[step - BITS] |= steps[step] << 4;
        }
        for (line, step) in self.lines.iter_mut().zip(steps) {
            line[lane] = step.to_ne_bytes();
        }
    }

    /// The stored weights of one lane in one step.
    pub fn weights(&self, step: usize, lane: usize) -> [u8; STEP] {
        let bytes = self.lines[step % BITS][lane];
        match (BITS, step < BITS) {
            (8, _) => bytes,
            (_, true) => bytes.map(|byte| byte & 15),
            (_, false) => bytes.map(|byte| byte >> 4),
        }
    }
}

/// One block of an input, in 8 bits.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub steps: [[i8; STEP]; STEPS],
    pub scale: f32,
    /// What to add to the block's product with stored weights, to undo their [`Tile::ZERO`].
    pub correction: i32,
}

impl Block {
    /// Rounds numbers to bytes that share a scale, for a product with weights whose zero is stored as `zero`.
    #[inline(always)]
    pub fn quantise(numbers: &[f32; BLOCK], zero: i32) -> Self {
        let scale = largest_size(numbers) / 127.0;
        let inverse = inverse(scale);
        let (mut bytes, mut sum) = ([0; BLOCK], 0);
        for (byte, number) in bytes.iter_mut().zip(numbers) {
            *byte = (number * inverse + ROUNDER).to_bits() as i8;
            sum += i32::from(*byte);
        }
        Self { steps: bytemuck::cast(bytes), scale: f16::from_f32(scale).to_f32(), correction: -zero * sum }
    }
}

#[inline(always)]
fn largest_size(numbers: &[f32; BLOCK]) -> f32 {
    // Magnitudes are ordered as their bits are, and a maximum of integers vectorises.
    f32::from_bits(numbers.iter().fold(0, |bits, number| number.abs().to_bits().max(bits)))
}

#[inline(always)]
fn inverse(scale: f32) -> f32 {
    if scale.is_normal() { scale.recip() } else { 0.0 }
}
