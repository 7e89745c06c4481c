//! A z-test of whether some of a variant's questions were chosen by its scores on them, rather than blindly.

use super::{TOLERANCE, mean, variance};

/// A blind choice lies this many standard errors out once in a hundred times.
const FAR: f64 = 2.58;

/// The standard errors that suffice for a choice of only failures or only passes, which a blind one seldom is.
const FAR_IF_PURE: f64 = 2.0;

/// Within this many standard errors, regression to the mean makes under 5% false wins.
const NOTABLE: f64 = 1.0;

/// How far a variant's score on some chosen questions falls short of its score on all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall {
    /// The score on all questions less the score on the chosen. A rerun can be expected to make up at most this much.
    pub size: f64,
    /// The size in standard errors of as many questions drawn at random, without replacement.
    standard_errors: f64,
    /// The chosen questions are all failures, or all passes.
    is_pure: bool,
}

impl Shortfall {
    /// Takes the score on each `chosen` question and on each of the `others`. Returns `None` where there was nothing
    /// to choose between.
    pub fn of(chosen: &[f64], others: &[f64]) -> Option<Self> {
        let all = [chosen, others].concat();
        let size = mean(all.iter().copied())? - mean(chosen.iter().copied())?;
        let variance = variance(&all)?;
        if others.is_empty() || variance < TOLERANCE {
            return None;
        }
        let drawn = chosen.len() as f64;
        let total = all.len() as f64;
        let standard_error = (variance / drawn * (total - drawn) / (total - 1.0)).sqrt();
        let is_pure = chosen.iter().all(|&score| score < 1.0) || chosen.iter().all(|&score| score == 1.0);
        Some(Self { size, standard_errors: size.abs() / standard_error, is_pure })
    }

    /// Whether the shortfall is too large for a blind choice.
    pub fn is_far(self) -> bool {
        self.standard_errors > if self.is_pure { FAR_IF_PURE } else { FAR }
    }

    /// Whether the shortfall is large enough to bias a comparison.
    pub fn is_notable(self) -> bool {
        self.standard_errors > NOTABLE
    }
}
