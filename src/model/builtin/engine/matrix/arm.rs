//! The kernel in NEON, with the dot product of ARMv8.2.

use std::arch::aarch64::*;

use bytemuck::must_cast as cast;

use super::tile::{Block, LANES, STEPS, Tile};

#[target_feature(enable = "dotprod")]
pub fn neon<const BITS: usize>(tiles: &[Tile<BITS>], inputs: &[Block], totals: &mut [[f32; LANES]]) {
    let zero = vdupq_n_u8(Tile::<BITS>::ZERO as u8);
    for (tile, blocks) in tiles.iter().zip(inputs.chunks_exact(totals.len())) {
        for (eighth, scales) in cast::<_, [uint16x4_t; 8]>(tile.scales).into_iter().enumerate() {
            let scales = vcvt_f32_f16(vreinterpret_f16_u16(scales));
            let mut weights = [vdupq_n_s8(0); STEPS];
            for (step, weights) in weights.iter_mut().enumerate() {
                let bytes = cast(tile.lines[step % BITS].as_chunks::<4>().0[eighth]);
                let stored = match (BITS, step < BITS) {
                    (8, _) => bytes,
                    (_, true) => vandq_u8(bytes, vdupq_n_u8(15)),
                    (_, false) => vshrq_n_u8::<4>(bytes),
                };
                *weights = vreinterpretq_s8_u8(vsubq_u8(stored, zero));
            }
            for (block, total) in blocks.iter().zip(&mut *totals) {
                let mut sums = vdupq_n_s32(0);
                for (&weights, bytes) in weights.iter().zip(&block.steps) {
                    sums = add_dot_products(sums, weights, vreinterpretq_s8_s32(vdupq_n_s32(cast(*bytes))));
                }
                let total = &mut total.as_chunks_mut::<4>().0[eighth];
                *total = cast(vfmaq_f32(cast(*total), vcvtq_f32_s32(sums), vmulq_n_f32(scales, block.scale)));
            }
        }
    }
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
