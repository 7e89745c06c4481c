//! The kernel in AVX2 and in AVX-512.

use std::arch::x86_64::*;

use bytemuck::must_cast as cast;

use super::tile::{Block, LANES, STEPS, Tile};

#[target_feature(enable = "avx512vnni")]
pub fn avx512_vnni<const BITS: usize>(tiles: &[Tile<BITS>], inputs: &[Block], totals: &mut [[f32; LANES]]) {
    for (tile, blocks) in tiles.iter().zip(inputs.chunks_exact(totals.len())) {
        prefetch_beyond(tile);
        let scales = cast::<_, [__m256i; 2]>(tile.scales);
        let scales = [_mm512_cvtph_ps(scales[0]), _mm512_cvtph_ps(scales[1])];
        let mut weights = [[_mm512_setzero_si512(); 2]; STEPS];
        for (step, halves) in weights.iter_mut().enumerate() {
            *halves = cast(tile.lines[step % BITS]);
            for bytes in halves.iter_mut().filter(|_| BITS == 4) {
                let shifted = if step < BITS { *bytes } else { _mm512_srli_epi32::<4>(*bytes) };
                *bytes = _mm512_and_si512(shifted, _mm512_set1_epi8(15));
            }
        }
        for (block, total) in blocks.iter().zip(&mut *totals) {
            let mut sums = [_mm512_set1_epi32(block.correction); 2];
            for (halves, bytes) in weights.iter().zip(&block.steps) {
                let bytes = _mm512_set1_epi32(cast(*bytes));
                sums[0] = _mm512_dpbusd_epi32(sums[0], halves[0], bytes);
                sums[1] = _mm512_dpbusd_epi32(sums[1], halves[1], bytes);
            }
            for (half, total) in total.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                let scales = _mm512_mul_ps(scales[half], _mm512_set1_ps(block.scale));
                *total = cast(_mm512_fmadd_ps(_mm512_cvtepi32_ps(sums[half]), scales, cast(*total)));
            }
        }
    }
}

#[target_feature(enable = "avx2,fma,f16c")]
pub fn avx2<const BITS: usize>(tiles: &[Tile<BITS>], inputs: &[Block], totals: &mut [[f32; LANES]]) {
    for (tile, blocks) in tiles.iter().zip(inputs.chunks_exact(totals.len())) {
        prefetch_beyond(tile);
        for (quarter, scales) in cast::<_, [__m128i; 4]>(tile.scales).into_iter().enumerate() {
            let scales = _mm256_cvtph_ps(scales);
            let mut weights = [_mm256_setzero_si256(); STEPS];
            for (step, weights) in weights.iter_mut().enumerate() {
                let bytes = cast(tile.lines[step % BITS].as_chunks::<8>().0[quarter]);
                *weights = match (BITS, step < BITS) {
                    (8, _) => _mm256_xor_si256(bytes, _mm256_set1_epi8(i8::MIN)),
                    (_, true) => _mm256_and_si256(bytes, _mm256_set1_epi8(15)),
                    (_, false) => _mm256_and_si256(_mm256_srli_epi32::<4>(bytes), _mm256_set1_epi8(15)),
                };
            }
            for (block, total) in blocks.iter().zip(&mut *totals) {
                let sums =
                    if BITS == 8 { signed_sums(&weights, block) } else { four_bit_sums(&weights, block) };
                let total = &mut total.as_chunks_mut::<8>().0[quarter];
                let scales = _mm256_mul_ps(scales, _mm256_set1_ps(block.scale));
                *total = cast(_mm256_fmadd_ps(_mm256_cvtepi32_ps(sums), scales, cast(*total)));
            }
        }
    }
}

/// `vpmaddubsw` would overflow on unsigned weights of 8 bits. So these are signed, and their signs go to the input.
#[inline]
#[target_feature(enable = "avx2")]
fn signed_sums(weights: &[__m256i; STEPS], block: &Block) -> __m256i {
    let mut sums = _mm256_setzero_si256();
    for (&weights, bytes) in weights.iter().zip(&block.steps) {
        let signed = _mm256_sign_epi8(_mm256_set1_epi32(cast(*bytes)), weights);
        let pairs = _mm256_maddubs_epi16(_mm256_abs_epi8(weights), signed);
        sums = _mm256_add_epi32(sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
    sums
}

/// With weights of 4 bits, the pairs of all steps add up within 16 bits.
#[inline]
#[target_feature(enable = "avx2")]
fn four_bit_sums(weights: &[__m256i; STEPS], block: &Block) -> __m256i {
    let mut pairs = _mm256_setzero_si256();
    for (&weights, bytes) in weights.iter().zip(&block.steps) {
        pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(weights, _mm256_set1_epi32(cast(*bytes))));
    }
    _mm256_add_epi32(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)), _mm256_set1_epi32(block.correction))
}

/// Writing a token reads every weight once, and the processor's own prefetching stops at the end of each page.
#[inline]
#[target_feature(enable = "sse")]
fn prefetch_beyond<const BITS: usize>(tile: &Tile<BITS>) {
    const BYTES_AHEAD: usize = 4096;
    let ahead = std::ptr::from_ref(tile).cast::<i8>().wrapping_add(BYTES_AHEAD);
    for line in 0..size_of::<Tile<BITS>>() / 64 {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(64 * line));
    }
}
