//! The 95% confidence intervals of a score, of a difference of scores, and of a share of clustered cases.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::bootstrap::bootstrap;
use super::{ALPHA, TOLERANCE, grid, mean, variance};

/// The normal distribution's 97.5th percentile.
const Z: f64 = 1.959963984540054;

/// On fewer values than this, a percentile bootstrap covers clearly less than it claims.
const FEWEST_TO_RESAMPLE: usize = 30;
/// Fewer changed questions than this do not show the spread of the differences.
const FEWEST_CHANGED: usize = 10;

/// A 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A figure and its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WithInterval {
    pub value: f64,
    pub interval: Interval,
}

/// The interval of the mean of `scores`, one for each question and each from 0 to 1: a bootstrap where
/// [`is_resampled`], and otherwise Wilson's. Returns `None` without scores.
pub fn score_interval(scores: &[f64]) -> Option<Interval> {
    if is_resampled(scores)
        && let Some(interval) = bootstrap(scores)
    {
        return Some(interval);
    }
    // On fractional scores Wilson's errs wide, since no scores vary more than right and wrong do.
    Some(wilson(mean(scores.iter().copied())?, scores.len() as f64))
}

/// The interval of the mean of paired `differences`, one for each question and each from −1 to 1: a bootstrap where
/// [`is_resampled`], and otherwise Bonett and Price's. Returns `None` without differences.
pub fn difference_interval(differences: &[f64]) -> Option<Interval> {
    if is_resampled(differences)
        && let Some(interval) = bootstrap(differences)
    {
        return Some(interval);
    }
    bonett_price(differences)
}

/// The interval of the mean of `differences`, each of which is one question's mean over several models. This is
/// Student's, which equals the interval from standard errors that are clustered by question, and holds its level on
/// fewer questions than a bootstrap does. It is Bonett and Price's for whole differences, and where too few
/// questions have changed to show the spread.
pub fn pooled_interval(differences: &[f64]) -> Option<Interval> {
    let spread = variance(differences)?;
    let changed = differences.iter().filter(|difference| difference.abs() > TOLERANCE).count();
    if changed < FEWEST_CHANGED || !is_fractional(differences) || spread < TOLERANCE {
        return bonett_price(differences);
    }
    let centre = mean(differences.iter().copied())?;
    let reach = student_t(differences.len())? * (spread / (differences.len() - 1) as f64).sqrt();
    Some(Interval { low: (centre - reach).max(-1.0), high: (centre + reach).min(1.0) })
}

/// Newcombe's (1998) interval of the mean of `a` less the mean of `b`, which are scores on different questions.
pub fn unpaired_interval(a: &[f64], b: &[f64]) -> Option<Interval> {
    let mean_a = mean(a.iter().copied())?;
    let mean_b = mean(b.iter().copied())?;
    let of_a = score_interval(a)?;
    let of_b = score_interval(b)?;
    Some(Interval {
        low: mean_a - mean_b - (mean_a - of_a.low).hypot(of_b.high - mean_b),
        high: mean_a - mean_b + (of_a.high - mean_a).hypot(mean_b - of_b.low),
    })
}

/// Whether some value is not a whole number, as with partial credit or a mean of several samples.
pub fn is_fractional(values: &[f64]) -> bool {
    !values.iter().all(|&value| grid::is_whole(value))
}

/// Whether the interval of `values` is a bootstrap, provided that they are not all the same.
pub fn is_resampled(values: &[f64]) -> bool {
    values.len() >= FEWEST_TO_RESAMPLE && is_fractional(values)
}

/// Wilson's (1927) score interval of a `rate` of successes in `n` independent cases.
fn wilson(rate: f64, n: f64) -> Interval {
    let pull = Z * Z / n;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * ((rate * (1.0 - rate) + pull / 4.0) / n).sqrt() / (1.0 + pull);
    Interval { low: (centre - reach).clamp(0.0, rate), high: (centre + reach).clamp(rate, 1.0) }
}

/// Bonett and Price's (2012) interval: Wald's, with one more question fixed and one more broken. The padding makes
/// it hold its level on few questions.
fn bonett_price(differences: &[f64]) -> Option<Interval> {
    if differences.is_empty() {
        return None;
    }
    let padded = [differences, &[1.0, -1.0]].concat();
    let centre = mean(padded.iter().copied())?;
    let reach = Z * (variance(&padded)? / padded.len() as f64).sqrt();
    Some(Interval { low: (centre - reach).max(-1.0), high: (centre + reach).min(1.0) })
}

/// The percentile of Student's t that replaces [`Z`] where the spread is estimated from `n` values.
/// Returns `None` for under two.
pub fn student_t(n: usize) -> Option<f64> {
    student_t_at(n, ALPHA)
}

/// As [`student_t`], for a two-sided test at another level.
pub fn student_t_at(n: usize, alpha: f64) -> Option<f64> {
    let distribution = StudentsT::new(0.0, 1.0, n as f64 - 1.0).ok()?;
    Some(distribution.inverse_cdf(1.0 - alpha / 2.0))
}

/// Cases that are not independent of each other, and how many of them are hits.
pub struct Cluster {
    pub hits: u32,
    pub cases: u32,
}

/// The share of hits among all the cases, or `None` without cases. The interval is Wilson's, on the number of
/// independent cases that would vary as much as the clusters do (Korn and Graubard, 1998).
pub fn clustered_share(clusters: impl Iterator<Item = Cluster>) -> Option<WithInterval> {
    let clusters: Vec<Cluster> = clusters.filter(|cluster| cluster.cases > 0).collect();
    if clusters.is_empty() {
        return None;
    }
    let count = clusters.len() as f64;
    let hits: f64 = clusters.iter().map(|cluster| f64::from(cluster.hits)).sum();
    let cases: f64 = clusters.iter().map(|cluster| f64::from(cluster.cases)).sum();
    let share = hits / cases;
    let squares: f64 =
        clusters.iter().map(|one| (f64::from(one.hits) - share * f64::from(one.cases)).powi(2)).sum();
    let variance = squares / cases.powi(2) * count / (count - 1.0);
    let independent_cases = match student_t(clusters.len()) {
        Some(t) if variance > TOLERANCE => (share * (1.0 - share) / variance).min(cases) * (Z / t).powi(2),
        _ => count,
    };
    Some(WithInterval { value: share, interval: wilson(share, independent_cases) })
}
