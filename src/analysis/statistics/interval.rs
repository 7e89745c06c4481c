//! The 95% intervals of a score and of a difference.

use super::bootstrap::bootstrap;
use super::{grid, mean};

/// Its low and high end.
pub type Interval = (f64, f64);

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959963984540054;

/// Resampling fewer values than this gives intervals that are far too narrow.
const FEWEST_TO_RESAMPLE: usize = 10;

/// For a score a question, each from 0 to 1.
pub fn score_interval(scores: &[f64]) -> Option<Interval> {
    resampled(scores).or_else(|| wilson(scores))
}

/// For a difference a question, each from −1 to 1.
pub fn difference_interval(differences: &[f64]) -> Option<Interval> {
    resampled(differences).or_else(|| bonett_price(differences))
}

/// Whether some value lies between right and wrong.
pub fn is_fractional(values: &[f64]) -> bool {
    !values.iter().all(|&value| grid::is_whole(value))
}

/// Whether the interval of `values` is a bootstrap, unless they are all the same.
pub fn is_resampled(values: &[f64]) -> bool {
    values.len() >= FEWEST_TO_RESAMPLE && is_fractional(values)
}

fn resampled(values: &[f64]) -> Option<Interval> {
    is_resampled(values).then(|| bootstrap(values))?
}

/// On fractional scores it errs wide, since no scores vary more than right and wrong do.
fn wilson(scores: &[f64]) -> Option<Interval> {
    let (rate, n) = (mean(scores.iter().copied())?, scores.len() as f64);
    let pull = Z * Z / n;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / n).sqrt() / (1.0 + pull);
    Some(((centre - reach).clamp(0.0, rate), (centre + reach).clamp(rate, 1.0)))
}

/// Wald's interval with one more question fixed and one more broken, which holds its level on few questions.
fn bonett_price(differences: &[f64]) -> Option<Interval> {
    differences.first()?;
    let padded = || differences.iter().copied().chain([1.0, -1.0]);
    let centre = mean(padded())?;
    let variance = mean(padded().map(|difference| (difference - centre).powi(2)))?;
    let reach = Z * (variance / padded().count() as f64).sqrt();
    Some(((centre - reach).max(-1.0), (centre + reach).min(1.0)))
}
