//! The 95% intervals of a score and of a difference.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::bootstrap::bootstrap;
use super::{ALPHA, TOLERANCE, grid, mean};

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

/// For the mean of `a` less that of `b`, on different questions: Newcombe's, from their own intervals.
pub fn unpaired_interval(a: &[f64], b: &[f64]) -> Option<Interval> {
    let reach = |scores: &[f64]| {
        let (centre, (low, high)) = (mean(scores.iter().copied())?, score_interval(scores)?);
        Some((centre, centre - low, high - centre))
    };
    let ((a, below_a, above_a), (b, below_b, above_b)) = (reach(a)?, reach(b)?);
    Some((a - b - below_a.hypot(above_b), a - b + above_a.hypot(below_b)))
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
    Some(wilson_of(mean(scores.iter().copied())?, scores.len() as f64))
}

fn wilson_of(rate: f64, n: f64) -> Interval {
    let pull = Z * Z / n;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / n).sqrt() / (1.0 + pull);
    ((centre - reach).clamp(0.0, rate), (centre + reach).clamp(rate, 1.0))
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

/// What takes the place of `Z` where the spread comes from `n` values. `None` for under two.
pub fn student(n: usize) -> Option<f64> {
    Some(StudentsT::new(0.0, 1.0, n as f64 - 1.0).ok()?.inverse_cdf(1.0 - ALPHA / 2.0))
}

/// A share of cases that come in clusters, each given as its hits and its cases. The interval is Wilson's, on
/// as many independent cases as would vary that much (Korn and Graubard).
pub fn clustered_share(clusters: impl Iterator<Item = (u32, u32)>) -> Option<(f64, Interval)> {
    let clusters: Vec<(f64, f64)> =
        clusters.filter(|&(_, cases)| cases > 0).map(|(hits, cases)| (hits.into(), cases.into())).collect();
    let (count, cases) = (clusters.len() as f64, clusters.iter().map(|(_, cases)| cases).sum::<f64>());
    let share = clusters.iter().map(|(hits, _)| *hits).reduce(|a, b| a + b)? / cases;
    let Some(t) = student(clusters.len()) else { return Some((share, wilson_of(share, 1.0))) };
    let squares: f64 = clusters.iter().map(|(hits, of)| (hits - share * of).powi(2)).sum();
    let variance = squares / cases.powi(2) * count / (count - 1.0);
    let independent = match variance > TOLERANCE {
        true => (share * (1.0 - share) / variance).min(cases) * (Z / t).powi(2),
        false => count,
    };
    Some((share, wilson_of(share, independent)))
}
