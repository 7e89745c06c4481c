//! The kernel in AVX2 and in AVX-512.

use std::arch::x86_64::*;

use bytemuck::must_cast as cast;

use super::{Block, LANES, STEPS, Tile};

/// `vpdpbusd` wants one side unsigned. So 128 is added to each weight, and 128 times the input's sum is taken off.
#[target_feature(enable = "avx512vnni")]
pub fn avx512_vnni<const N: usize>(tiles: &[Tile], inputs: [&[Block]; N]) -> [[f32; LANES]; N] {
    let mut totals = [_mm512_setzero_ps(); N];
    for (at, tile) in tiles.iter().enumerate() {
        prefetch_beyond(tile);
        let blocks = inputs.map(|input| &input[at]);
        let mut sums = blocks.map(|block| _mm512_set1_epi32(-128 * block.sum));
        for step in 0..STEPS {
            let weights = _mm512_xor_si512(cast(tile.steps[step]), _mm512_set1_epi8(i8::MIN));
            for n in 0..N {
                sums[n] =
                    _mm512_dpbusd_epi32(sums[n], weights, _mm512_set1_epi32(cast(blocks[n].steps[step])));
            }
        }
        for n in 0..N {
            let scales = _mm512_mul_ps(cast(tile.scales), _mm512_set1_ps(blocks[n].scale));
            totals[n] = _mm512_add_ps(totals[n], _mm512_mul_ps(_mm512_cvtepi32_ps(sums[n]), scales));
        }
    }
    totals.map(cast)
}

/// `vpmaddubsw` wants one side unsigned too, and would overflow on weights raised by 128. So their signs go
/// to the input.
#[target_feature(enable = "avx2")]
pub fn avx2<const N: usize>(tiles: &[Tile], inputs: [&[Block]; N]) -> [[f32; LANES]; N] {
    let mut totals = [[_mm256_setzero_ps(); 2]; N];
    for (at, tile) in tiles.iter().enumerate() {
        prefetch_beyond(tile);
        let blocks = inputs.map(|input| &input[at]);
        for (half, scales) in cast::<_, [__m256; 2]>(tile.scales).into_iter().enumerate() {
            let mut sums = [_mm256_setzero_si256(); N];
            for step in 0..STEPS {
                let weights = cast::<_, [__m256i; 2]>(tile.steps[step])[half];
                let sizes = _mm256_abs_epi8(weights);
                for n in 0..N {
                    let signed = _mm256_sign_epi8(_mm256_set1_epi32(cast(blocks[n].steps[step])), weights);
                    let pairs = _mm256_maddubs_epi16(sizes, signed);
                    sums[n] = _mm256_add_epi32(sums[n], _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
                }
            }
            for n in 0..N {
                let scales = _mm256_mul_ps(scales, _mm256_set1_ps(blocks[n].scale));
                let product = _mm256_mul_ps(_mm256_cvtepi32_ps(sums[n]), scales);
                totals[n][half] = _mm256_add_ps(totals[n][half], product);
            }
        }
    }
    totals.map(cast)
}

/// Writing a token reads every weight once, and the processor's own prefetching stops at the end of each page.
#[target_feature(enable = "sse")]
fn prefetch_beyond(tile: &Tile) {
    const TILES_AHEAD: usize = 8;
    let ahead = std::ptr::from_ref(tile).wrapping_add(TILES_AHEAD).cast::<i8>();
    for line in 0..size_of::<Tile>() / 64 {
        _mm_prefetch::<_MM_HINT_T0>(ahead.wrapping_add(64 * line));
    }
}
