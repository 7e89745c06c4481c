//! The percentile bootstrap of a mean, worked out in full: the limit that ever more resamples approach.

use super::{ALPHA, Interval, TOLERANCE, grid, mean};

/// Tails are dropped below this chance, which keeps a sum about ten standard deviations wide.
const NEGLIGIBLE: f64 = 1e-8;

/// `None` when the values are all the same, since resampling them would claim certainty.
pub fn bootstrap(values: &[f64]) -> Option<Interval> {
    let least = values.iter().copied().reduce(f64::min)?;
    let range = values.iter().copied().reduce(f64::max)? - least;
    if range < TOLERANCE {
        return None;
    }
    let fractions: Vec<f64> = values.iter().map(|value| (value - least) / range).collect();
    let steps = grid::steps(&fractions, enough_steps(&fractions)?);
    let sum = Distribution::of(&fractions, steps).times(values.len());
    let value = |index: usize| least + range * (sum.first + index) as f64 / (steps * values.len()) as f64;
    let low = tail_length(sum.chances.iter());
    let high = sum.chances.len() - 1 - tail_length(sum.chances.iter().rev());
    Some((value(low), value(high)))
}

/// A grid this fine moves an interval's ends by under a hundredth of its width.
fn enough_steps(fractions: &[f64]) -> Option<usize> {
    let centre = mean(fractions.iter().copied())?;
    let deviation = mean(fractions.iter().map(|fraction| (fraction - centre).powi(2)))?.sqrt();
    let steps_per_deviation = (60.0 / (fractions.len() as f64).sqrt()).max(6.0);
    Some((steps_per_deviation / deviation).ceil() as usize)
}

fn tail_length<'a>(chances: impl Iterator<Item = &'a f64>) -> usize {
    let mut tail = 0.0;
    chances
        .take_while(|&chance| {
            tail += chance;
            tail < ALPHA / 2.0
        })
        .count()
}

/// The chances of the whole numbers from `first` on.
#[derive(Clone)]
struct Distribution {
    first: usize,
    chances: Vec<f64>,
}

impl Distribution {
    /// Of one draw. A value off the grid is shared between its neighbours, which keeps the mean.
    fn of(fractions: &[f64], steps: usize) -> Self {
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

    /// Of the sum of `draws` draws.
    fn times(&self, draws: usize) -> Self {
        if draws <= 1 {
            return self.clone();
        }
        let even = self.times(draws / 2).twice();
        if draws % 2 == 1 { self.plus(&even) } else { even }
    }

    fn plus(&self, other: &Self) -> Self {
        let mut chances = vec![0.0; self.chances.len() + other.chances.len()];
        for (index, &chance) in self.chances.iter().enumerate() {
            add(&mut chances[index..], chance, &other.chances);
        }
        Self::trimmed(self.first + other.first, &chances)
    }

    /// `self.plus(self)` in half the time, since each pair of numbers comes up in both orders.
    fn twice(&self) -> Self {
        let mut chances = vec![0.0; 2 * self.chances.len()];
        for (index, &chance) in self.chances.iter().enumerate() {
            chances[2 * index] += chance * chance;
            add(&mut chances[2 * index + 1..], 2.0 * chance, &self.chances[index + 1..]);
        }
        Self::trimmed(2 * self.first, &chances)
    }

    fn trimmed(first: usize, chances: &[f64]) -> Self {
        let start = chances.iter().position(|&chance| chance > NEGLIGIBLE).unwrap_or(0);
        let end = chances.iter().rposition(|&chance| chance > NEGLIGIBLE).unwrap_or(0);
        Self { first: first + start, chances: chances[start..=end].to_vec() }
    }
}

fn add(sums: &mut [f64], factor: f64, terms: &[f64]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}
