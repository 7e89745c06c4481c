//! Testing by betting (Waudby-Smith and Ramdas, 2024): a test of paired differences that stays valid however often
//! it is looked at. A race uses it to stop as soon as the result is clear.
//!
//! A gambler bets a fixed share of their wealth on each difference being above some level. If the mean is not
//! above it, the chance that their wealth ever grows by a factor of 1/α is at most α (Ville's inequality).
//! The mean wealth of several gamblers obeys the same bound, so no share has to be guessed.

use super::power::{Design, Noise, Z_OF_POWER};

/// The share of their wealth that each gambler bets.
const STAKES: [f64; 6] = [0.1, 0.2, 0.35, 0.5, 0.7, 0.9];

/// The differences seen so far. Each is a new score less an old one, from −1 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bets(Vec<Bet>);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Bet {
    difference: f64,
    /// How often the difference occurred. An expected count need not be whole.
    count: f64,
}

impl Bets {
    pub fn add(&mut self, difference: f64) {
        match self.0.iter_mut().find(|bet| bet.difference == difference) {
            Some(bet) => bet.count += 1.0,
            None => self.0.push(Bet { difference, count: 1.0 }),
        }
    }

    /// The evidence that the mean difference is above `level` (an e-value): the gamblers' mean wealth, which starts at 1.
    pub fn evidence(&self, level: f64) -> f64 {
        let mut total_wealth = 0.0;
        for stake in STAKES {
            let mut log_wealth = 0.0;
            for bet in &self.0 {
                log_wealth += bet.count * (stake * (bet.difference - level) / (1.0 + level)).ln_1p();
            }
            total_wealth += log_wealth.exp();
        }
        total_wealth / STAKES.len() as f64
    }

    /// A lower bound of the mean difference, which is wrong with a chance of at most `alpha`.
    pub fn lower_bound(&self, alpha: f64) -> f64 {
        bisect(-1.0, 1.0, |level| self.evidence(level) >= 1.0 / alpha)
    }

    /// An upper bound of the mean difference, which is wrong with a chance of at most `alpha`.
    pub fn upper_bound(&self, alpha: f64) -> f64 {
        let mirrored = self.0.iter().map(|&bet| Bet { difference: -bet.difference, ..bet }).collect();
        -Self(mirrored).lower_bound(alpha)
    }
}

/// Finds the largest number from `low` to `high` that `holds`. Every number below that one must hold too.
pub fn bisect(mut low: f64, mut high: f64, holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..30 {
        let middle = f64::midpoint(low, high);
        if holds(middle) {
            low = middle;
        } else {
            high = middle;
        }
    }
    low
}

/// Estimates the smallest gain that a test at level `alpha` detects four times in five. Returns `None` if the design
/// has too few questions to show any gain.
pub fn smallest_gain(design: Design, noise: Noise, alpha: f64) -> Option<f64> {
    let is_detected = |gain: f64| unlucky_bets(design, noise, gain).evidence(0.0) >= 1.0 / alpha;
    if design.questions == 0 || !is_detected(1.0) {
        return None;
    }
    Some(bisect(0.0, 1.0, |gain| !is_detected(gain)))
}

/// The differences that a true `gain` gives, with the bad luck of one run in five. They are taken to be rises and
/// falls of one size, and zeros.
fn unlucky_bets(design: Design, noise: Noise, gain: f64) -> Bets {
    let questions = design.questions as f64;
    let square = noise.mean_square(gain, design.samples);
    // The mean of several samples is nearly normal, and this size gives the three values the same kurtosis.
    let size = if design.samples == 1 { 1.0 } else { (3.0 * square).sqrt().min(square / gain).min(1.0) };
    let bad_luck = Z_OF_POWER * ((square - gain * gain).max(0.0) / questions).sqrt() / size;
    let falls = (square / size - gain).max(0.0) / size / 2.0;
    let rises = gain / size + falls;
    // Bad luck is split between fewer rises and more falls, as far as there are any falls at all.
    let more_falls = if falls > 0.0 { bad_luck / 2.0 } else { 0.0 };
    Bets(vec![
        Bet { difference: size, count: questions * (rises - bad_luck + more_falls) },
        Bet { difference: -size, count: questions * (falls + more_falls) },
    ])
}
