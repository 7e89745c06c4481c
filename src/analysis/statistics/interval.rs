//! The 95% interval of a score.

use super::{bootstrap, grid, mean};

/// Its low and high end.
pub type Interval = (f64, f64);

/// The normal distribution's 97.5th percentile.
pub const Z: f64 = 1.959963984540054;

/// For a score a question, each from 0 to 1.
pub fn score_interval(scores: &[f64]) -> Option<Interval> {
    let rate = mean(scores.iter().copied())?;
    // Equal scores leave nothing to resample. Wilson's interval then allows for the widest spread there can be.
    let resampled = is_bootstrapped(scores).then(|| bootstrap(scores)).flatten();
    Some(resampled.unwrap_or_else(|| wilson(rate, scores.len() as f64)))
}

/// Whether some value lies between right and wrong, so that formulas for counts do not apply.
pub fn is_bootstrapped(values: &[f64]) -> bool {
    !values.iter().all(|&value| grid::is_whole(value))
}

fn wilson(rate: f64, n: f64) -> Interval {
    let pull = Z * Z / n;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / n).sqrt() / (1.0 + pull);
    ((centre - reach).clamp(0.0, rate), (centre + reach).clamp(rate, 1.0))
}
