//! The kernel in NEON, with the dot product of ARMv8.2.

use std::arch::aarch64::*;

use bytemuck::must_cast as cast;

use super::{Block, LANES, STEPS, Tile};

#[target_feature(enable = "dotprod")]
pub fn neon<const N: usize>(tiles: &[Tile], inputs: [&[Block]; N]) -> [[f32; LANES]; N] {
    let mut totals = [[vdupq_n_f32(0.0); 4]; N];
    for (at, tile) in tiles.iter().enumerate() {
        let scales: [float32x4_t; 4] = cast(tile.scales);
        for (totals, input) in totals.iter_mut().zip(inputs) {
            let (block, mut sums) = (&input[at], [vdupq_n_s32(0); 4]);
            for step in 0..STEPS {
                let weights: [int8x16_t; 4] = cast(tile.steps[step]);
                let bytes = vreinterpretq_s8_s32(vdupq_n_s32(cast(block.steps[step])));
                for quarter in 0..4 {
                    sums[quarter] = add_dot_products(sums[quarter], weights[quarter], bytes);
                }
            }
            for quarter in 0..4 {
                let scales = vmulq_n_f32(scales[quarter], block.scale);
                totals[quarter] = vaddq_f32(totals[quarter], vmulq_f32(vcvtq_f32_s32(sums[quarter]), scales));
            }
        }
    }
    totals.map(cast)
}

#[target_feature(enable = "dotprod")]
#[allow(unsafe_code, reason = "stable Rust has no intrinsic for this instruction")]
fn add_dot_products(mut sums: int32x4_t, a: int8x16_t, b: int8x16_t) -> int32x4_t {
    // SAFETY: it touches only the registers that it names.
    unsafe {
        std::arch::asm!(
            "sdot {0:v}.4s, {1:v}.16b, {2:v}.16b",
            inout(vreg) sums, in(vreg) a, in(vreg) b,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    sums
}
