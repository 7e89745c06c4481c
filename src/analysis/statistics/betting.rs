//! A test of paired differences that holds however often it is looked at.
//!
//! A gambler bets a fixed share of their wealth on each difference being above some level. If the mean is not
//! above it, the chance that their wealth ever grows by a factor of 1/α is at most α (Ville's inequality).
//! The same holds for the mean wealth of several gamblers, so no share has to be guessed.

const STAKES: [f64; 6] = [0.1, 0.2, 0.35, 0.5, 0.7, 0.9];

/// The share of questions on which two fresh runs are taken to differ, where nothing is known yet.
const USUAL_DISAGREEMENT: f64 = 0.3;

/// The normal distribution's 80th percentile.
const Z_OF_POWER: f64 = 0.8416;

/// Differences from −1 to 1, each with how often it occurred.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bets(Vec<(f64, f64)>);

impl Bets {
    pub fn add(&mut self, difference: f64) {
        match self.0.iter_mut().find(|(known, _)| *known == difference) {
            Some((_, count)) => *count += 1.0,
            None => self.0.push((difference, 1.0)),
        }
    }

    /// The wealth from betting that the mean is above `level`. It starts at 1.
    pub fn evidence(&self, level: f64) -> f64 {
        let wealth = |stake: &f64| {
            let growth = |(difference, count): &(f64, f64)| {
                count * (stake * (difference - level) / (1.0 + level)).ln_1p()
            };
            self.0.iter().map(growth).sum::<f64>().exp()
        };
        STAKES.iter().map(wealth).sum::<f64>() / STAKES.len() as f64
    }

    /// The mean is at least this, but for a chance of `alpha`.
    pub fn at_least(&self, alpha: f64) -> f64 {
        last_where(-1.0, |level| self.evidence(level) >= 1.0 / alpha)
    }

    pub fn at_most(&self, alpha: f64) -> f64 {
        -Self(self.0.iter().map(|(difference, count)| (-difference, *count)).collect()).at_least(alpha)
    }
}

/// The largest number from `low` to 1 that `holds`, where all below it do too.
fn last_where(mut low: f64, holds: impl Fn(f64) -> bool) -> f64 {
    let mut high = 1.0;
    for _ in 0..30 {
        let middle = f64::midpoint(low, high);
        *(if holds(middle) { &mut low } else { &mut high }) = middle;
    }
    low
}

/// About the gain that so many questions show four times in five. `None` if they can show none.
pub fn smallest_gain(questions: usize, alpha: f64) -> Option<f64> {
    let n = questions as f64;
    let is_shown = |gain: f64| {
        let differing = USUAL_DISAGREEMENT.max(gain);
        let unlucky = gain - Z_OF_POWER * ((differing - gain * gain) / n).sqrt();
        let (fixed, broken) = (unlucky + (differing - gain) / 2.0, (differing - gain) / 2.0);
        // Bad luck is split between fewer fixed and more broken, as far as any are broken at all.
        let shift = (gain - unlucky) / 2.0 * f64::from(broken > 0.0);
        Bets(vec![(1.0, n * (fixed + shift)), (-1.0, n * (broken + shift))]).evidence(0.0) >= 1.0 / alpha
    };
    (questions > 0 && is_shown(1.0)).then(|| last_where(0.0, |gain| !is_shown(gain)))
}
