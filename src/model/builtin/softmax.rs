//! The softmax and exponential functions, written so that the compiler can use vector instructions.

use std::f32::consts::{LN_2, LOG2_E};

/// Adding 1.5 × 2²³ to a small number leaves the nearest integer in the sum's lowest bits.
pub const ROUNDER: f32 = 12_582_912.0;

/// Turns scores into shares that add up to one, in place.
#[inline(always)]
pub fn softmax(scores: &mut [f32]) {
    let highest = reduce(scores, f32::MIN, |a, b| if b > a { b } else { a });
    for score in scores.iter_mut() {
        *score = exp(*score - highest);
    }
    let inverse = reduce(scores, 0.0, |a, b| a + b).recip();
    for score in scores {
        *score *= inverse;
    }
}

/// Returns eˣ to five digits. `x` is kept within ±60, since arithmetic on far smaller numbers is very slow.
#[inline(always)]
pub fn exp(x: f32) -> f32 {
    let x = x.clamp(-60.0, 60.0);
    let rounded = x * LOG2_E + ROUNDER;
    let rest = x - (rounded - ROUNDER) * LN_2;
    let high_terms = 1.0 / 24.0 + rest * (1.0 / 120.0 + rest * (1.0 / 720.0));
    let series = 1.0 + rest * (1.0 + rest * (0.5 + rest * (1.0 / 6.0 + rest * high_terms)));
    let power_of_two = f32::from_bits(rounded.to_bits().wrapping_add(127) << 23);
    series * power_of_two
}

/// Joins `numbers` in 16 independent lanes, and then joins the lanes.
#[inline(always)]
fn reduce(numbers: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [start; 16];
    let (chunks, rest) = numbers.as_chunks::<16>();
    for chunk in chunks {
        for lane in 0..16 {
            lanes[lane] = join(lanes[lane], chunk[lane]);
        }
    }
    lanes.into_iter().chain(rest.iter().copied()).fold(start, join)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shares_are_those_of_the_exact_exponential() {
        let scores: Vec<f32> = (0..37).map(|n| (n * 29 % 37) as f32 * 1.37 - 20.0).collect();
        let total: f32 = scores.iter().map(|score| score.exp()).sum();
        let mut shares = scores.clone();
        softmax(&mut shares);
        for (share, score) in shares.iter().zip(scores) {
            assert!((share * total / score.exp() - 1.0).abs() < 1e-5, "{score}");
        }
    }
}
