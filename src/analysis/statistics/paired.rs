//! The paired comparison of two variants' scores on the same questions.

use super::exact_tests::sign_flip;
use super::{Interval, TOLERANCE, difference_interval, mean};

/// The result of a paired comparison of old scores with new ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    /// The number of questions.
    pub n: usize,
    /// The number of questions whose score rose.
    pub fixed: usize,
    /// The number of questions whose score fell.
    pub broken: usize,
    /// The new mean less the old, or zero without questions.
    pub difference: f64,
    /// The 95% interval of the difference.
    pub interval: Option<Interval>,
    /// The exact two-sided p-value: by McNemar's test, or by a permutation test where a score is fractional.
    pub p: f64,
}

/// Compares the `(old, new)` scores of each question.
pub fn paired(scores: &[(f64, f64)]) -> Paired {
    let differences: Vec<f64> = scores.iter().map(|(old, new)| new - old).collect();
    Paired {
        n: scores.len(),
        fixed: differences.iter().filter(|&&change| change > TOLERANCE).count(),
        broken: differences.iter().filter(|&&change| change < -TOLERANCE).count(),
        difference: mean(differences.iter().copied()).unwrap_or(0.0),
        interval: difference_interval(&differences),
        p: sign_flip(&differences),
    }
}
