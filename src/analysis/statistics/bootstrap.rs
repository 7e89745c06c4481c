//! The percentile bootstrap of a mean (Efron, 1979), computed without drawing a resample.
//!
//! The distribution of a resample's sum is found by convolution, which gives the limit that ever more resamples approach.

use super::{ALPHA, Interval, TOLERANCE, grid, variance};

/// Tails are dropped below this chance, which keeps a sum about ten standard deviations wide.
const NEGLIGIBLE: f64 = 1e-8;

/// The 95% interval of the mean of `values`. Returns `None` if they are all the same, since resampling them would claim certainty.
pub fn bootstrap(values: &[f64]) -> Option<Interval> {
    let least = values.iter().copied().reduce(f64::min)?;
    let range = values.iter().copied().reduce(f64::max)? - least;
    if range < TOLERANCE {
        return None;
    }
    let fractions: Vec<f64> = values.iter().map(|value| (value - least) / range).collect();
    let steps = grid::steps(&fractions, enough_steps(&fractions)?);
    let sum = Distribution::of_one_draw(&fractions, steps).sum_of(values.len());
    let mean_at = |index: usize| least + range * (sum.first + index) as f64 / (steps * values.len()) as f64;
    let low = tail_length(sum.chances.iter());
    let high = sum.chances.len() - 1 - tail_length(sum.chances.iter().rev());
    Some(Interval { low: mean_at(low), high: mean_at(high) })
}

/// The steps of a grid so fine that it moves an interval's ends by under a hundredth of its width.
fn enough_steps(fractions: &[f64]) -> Option<usize> {
    let deviation = variance(fractions)?.sqrt();
    let steps_per_deviation = (60.0 / (fractions.len() as f64).sqrt()).max(6.0);
    Some((steps_per_deviation / deviation).ceil() as usize)
}

/// Counts the first `chances` that together lie outside the interval, on one side.
fn tail_length<'a>(chances: impl Iterator<Item = &'a f64>) -> usize {
    let mut tail = 0.0;
    let mut length = 0;
    for chance in chances {
        tail += chance;
        if tail >= ALPHA / 2.0 {
            break;
        }
        length += 1;
    }
    length
}

/// A distribution over whole numbers: `chances[i]` is the chance of `first + i`.
#[derive(Clone)]
struct Distribution {
    first: usize,
    chances: Vec<f64>,
}

impl Distribution {
    /// The distribution of one of `fractions`, drawn at random, in `steps` of the grid.
    /// A value off the grid is shared between its neighbours, which keeps the mean.
    fn of_one_draw(fractions: &[f64], steps: usize) -> Self {
        let mut chances = vec![0.0; steps + 1];
        let chance = 1.0 / fractions.len() as f64;
        for fraction in fractions {
            let place = fraction * steps as f64;
            let below = (place as usize).min(steps - 1);
            let beyond = place - below as f64;
            chances[below] += chance * (1.0 - beyond);
            chances[below + 1] += chance * beyond;
        }
        Self { first: 0, chances }
    }

    /// The distribution of the sum of so many independent `draws`.
    fn sum_of(&self, draws: usize) -> Self {
        if draws <= 1 {
            return self.clone();
        }
        let even = self.sum_of(draws / 2).twice();
        if draws % 2 == 1 { self.plus(&even) } else { even }
    }

    /// The convolution: the distribution of the sum of a draw from each.
    fn plus(&self, other: &Self) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len()];
        for (index, &chance) in self.chances.iter().enumerate() {
            add_scaled(&mut chances[index..], chance, &other.chances);
        }
        Self::trimmed(self.first + other.first, &chances)
    }

    /// Gives `self.plus(self)` in half the time, since each pair of numbers comes up in both orders.
    fn twice(&self) -> Self {
        let mut chances = vec![0.0; 2 * self.chances.len()];
        for (index, &chance) in self.chances.iter().enumerate() {
            chances[2 * index] += chance * chance;
            add_scaled(&mut chances[2 * index + 1..], 2.0 * chance, &self.chances[index + 1..]);
        }
        Self::trimmed(2 * self.first, &chances)
    }

    fn trimmed(first: usize, chances: &[f64]) -> Self {
        let start = chances.iter().position(|&chance| chance > NEGLIGIBLE).unwrap_or(0);
        let end = chances.iter().rposition(|&chance| chance > NEGLIGIBLE).unwrap_or(0);
        Self { first: first + start, chances: chances[start..=end].to_vec() }
    }
}

fn add_scaled(sums: &mut [f64], factor: f64, terms: &[f64]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += factor * term;
    }
}
