//! Two scores on each of the same questions.

use super::exact::sign_flip;
use super::interval::Z;
use super::{Interval, TOLERANCE, bootstrap, is_bootstrapped, mean};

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
    let interval = if is_bootstrapped(&differences) {
        bootstrap(&differences)
    } else {
        (n > 0).then(|| bonett_price(n, fixed, broken))
    };
    let p = sign_flip(&differences);
    Paired { n, fixed, broken, difference: mean(differences).unwrap_or(0.0), interval, p }
}

/// Wald's interval with one more question fixed and one more broken, which holds its level on few questions.
fn bonett_price(n: usize, fixed: usize, broken: usize) -> Interval {
    let n = n as f64 + 2.0;
    let (up, down) = ((fixed as f64 + 1.0) / n, (broken as f64 + 1.0) / n);
    let reach = Z * ((up + down - (up - down).powi(2)) / n).sqrt();
    ((up - down - reach).max(-1.0), (up - down + reach).min(1.0))
}
