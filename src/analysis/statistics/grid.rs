//! Scores are fractions with small denominators, so the bootstrap and the permutation test can count their sums on a
//! grid of whole numbers.

use super::TOLERANCE;

/// The fewest equal steps from 0 to 1 that land on each of `fractions`, or `most` if no fewer will do.
pub fn steps(fractions: &[f64], most: usize) -> usize {
    let lands = |steps: f64| fractions.iter().all(|&fraction| is_whole(fraction * steps));
    (1..most).find(|&steps| lands(steps as f64)).unwrap_or(most)
}

pub fn is_whole(value: f64) -> bool {
    (value - value.round()).abs() < TOLERANCE
}
