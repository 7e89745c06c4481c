//! Two scores on each of the same questions.

use super::exact::sign_flip;
use super::{Interval, TOLERANCE, difference_interval, mean};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paired {
    pub n: usize,
    /// Questions whose score rose.
    pub fixed: usize,
    /// Questions whose score fell.
    pub broken: usize,
    /// The new mean less the old; zero without questions.
    pub difference: f64,
    pub interval: Option<Interval>,
    /// Exact and two-sided: McNemar's test, or a permutation test where a score is fractional.
    pub p: f64,
}

/// Takes the old and the new score of each question.
pub fn paired(pairs: &[(f64, f64)]) -> Paired {
    let differences: Vec<f64> = pairs.iter().map(|(old, new)| new - old).collect();
    let n = pairs.len();
    let fixed = differences.iter().filter(|&&change| change > TOLERANCE).count();
    let broken = differences.iter().filter(|&&change| change < -TOLERANCE).count();
    let interval = difference_interval(&differences);
    let p = sign_flip(&differences);
    Paired { n, fixed, broken, difference: mean(differences).unwrap_or(0.0), interval, p }
}
