//! Exact two-sided significance tests, and Holm's correction for making several.

use statrs::function::factorial::ln_binomial;

use super::{TOLERANCE, Tally, grid};

/// A grid of this many steps holds quarter credit over up to six samples. Finer differences are tested as rounded to it.
const MOST_STEPS: usize = 240;

/// The p-value of the paired permutation test, over every way to flip the signs of the `differences`.
/// On differences of −1, 0 and 1 this test is the exact McNemar test.
pub fn sign_flip(differences: &[f64]) -> f64 {
    let changes: Vec<f64> = differences.iter().copied().filter(|change| change.abs() > TOLERANCE).collect();
    let largest = changes.iter().map(|change| change.abs()).fold(0.0, f64::max);
    let fractions: Vec<f64> = changes.iter().map(|change| change / largest).collect();
    let steps = grid::steps(&fractions, MOST_STEPS) as f64;

    // The size of each change in steps of the grid, and the totals of the rises and of the falls.
    let mut sizes = Vec::new();
    let mut rises = 0;
    let mut falls = 0;
    for fraction in fractions {
        let size = (fraction.abs() * steps + 0.5) as usize;
        sizes.push(size);
        if fraction > 0.0 {
            rises += size;
        } else {
            falls += size;
        }
    }
    let smaller_side = rises.min(falls);
    // Small sizes first keep the list of totals short for longest.
    sizes.sort_unstable();

    // `chances[total]` is the chance that random signs put that total on one side, up to the total that was seen.
    let mut chances = vec![1.0];
    let mut next = Vec::new();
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

/// The p-value of Fisher's exact test that two tallies have the same rate of right answers.
pub fn fisher(a: Tally, b: Tally) -> f64 {
    let of_a = u64::from(a.of);
    let of_b = u64::from(b.of);
    let right = u64::from(a.right) + u64::from(b.right);
    let ways = ln_binomial(of_a + of_b, right);
    // The hypergeometric chance that `in_a` of all the right answers fall in `a`.
    let chance = |in_a: u64| (ln_binomial(of_a, in_a) + ln_binomial(of_b, right - in_a) - ways).exp();
    let seen = chance(a.right.into()) * (1.0 + TOLERANCE);
    (0..=right).map(chance).filter(|&chance| chance <= seen).sum::<f64>().min(1.0)
}

/// Corrects `p_values` for multiple comparisons by Holm's (1979) step-down method, and keeps their order.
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
