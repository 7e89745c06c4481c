//! Exact two-sided tests, and the correction for making several.

use statrs::function::factorial::ln_binomial;

use super::{TOLERANCE, Tally, grid};

/// Holds quarter credit over up to six samples. Finer differences are rounded to it, and tested as rounded.
const MOST_STEPS: usize = 240;

/// The paired permutation test, over every way to flip the differences' signs.
/// On differences of −1, 0 and 1 it is the exact McNemar test.
pub fn sign_flip(differences: &[f64]) -> f64 {
    let differences: Vec<f64> =
        differences.iter().copied().filter(|change| change.abs() > TOLERANCE).collect();
    let largest = differences.iter().fold(0.0, |largest, change| change.abs().max(largest));
    let fractions: Vec<f64> = differences.iter().map(|change| change / largest).collect();
    let steps = grid::steps(&fractions, MOST_STEPS) as f64;
    let size = |fraction: &f64| (fraction.abs() * steps + 0.5) as usize;
    let side =
        |sign: f64| fractions.iter().filter(|&fraction| fraction * sign > 0.0).map(size).sum::<usize>();
    let smaller_side = side(1.0).min(side(-1.0));
    // Small sizes first keep the list of totals short for longest.
    let mut sizes: Vec<usize> = fractions.iter().map(size).collect();
    sizes.sort_unstable();

    // The chance of each total on one side, as far as the total that was seen.
    let (mut chances, mut next) = (vec![1.0], Vec::new());
    for size in sizes {
        chances.resize((chances.len() + size).min(smaller_side + 1), 0.0);
        let (unreached, reached) = chances.split_at(size.min(chances.len()));
        next.clear();
        next.extend(unreached.iter().map(|without| without / 2.0));
        next.extend(reached.iter().zip(&chances).map(|(without, with)| (without + with) / 2.0));
        std::mem::swap(&mut chances, &mut next);
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// Fisher's test that two tallies have one rate.
pub fn fisher(a: Tally, b: Tally) -> f64 {
    let (of_a, of_b) = (u64::from(a.of), u64::from(b.of));
    let right = u64::from(a.right) + u64::from(b.right);
    let ways = ln_binomial(of_a + of_b, right);
    let chance = |in_a: u64| (ln_binomial(of_a, in_a) + ln_binomial(of_b, right - in_a) - ways).exp();
    let seen = chance(a.right.into()) * (1.0 + TOLERANCE);
    (0..=right).map(chance).filter(|&chance| chance <= seen).sum::<f64>().min(1.0)
}

/// Holm's correction, in the order given.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut ascending: Vec<usize> = (0..p_values.len()).collect();
    ascending.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let mut corrected = vec![1.0; p_values.len()];
    let mut floor: f64 = 0.0;
    for (rank, index) in ascending.into_iter().enumerate() {
        floor = floor.max(p_values[index] * (p_values.len() - rank) as f64).min(1.0);
        corrected[index] = floor;
    }
    corrected
}
