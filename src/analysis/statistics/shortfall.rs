//! Whether some of a variant's questions look picked by its scores on them.

use super::{TOLERANCE, mean};

/// Chance puts a blind pick this many standard errors out once in a hundred times.
const FAR: f64 = 2.58;

/// Enough where the pick holds only failures, or only passes, as a blind one seldom does.
const FAR_IF_PURE: f64 = 2.0;

/// Nearer than this, regression to the mean makes under 5% false wins.
const NOTABLE: f64 = 1.0;

/// How a variant's score on some of its questions departs from its score on all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall {
    /// Its score on all, less its score on the chosen. A rerun can be expected to make up at most this.
    pub size: f64,
    /// In standard errors of as many questions drawn at random.
    distance: f64,
    is_pure: bool,
}

impl Shortfall {
    /// `None` where there was nothing to choose between.
    pub fn of(chosen: &[f64], others: &[f64]) -> Option<Self> {
        let all = || chosen.iter().chain(others).copied();
        let (overall, there) = (mean(all())?, mean(chosen.iter().copied())?);
        let (drawn, total) = (chosen.len() as f64, all().count() as f64);
        let variance = mean(all().map(|score| (score - overall).powi(2)))?;
        if others.is_empty() || variance < TOLERANCE {
            return None;
        }
        let error = (variance / drawn * (total - drawn) / (total - 1.0)).sqrt();
        let is_pure = chosen.iter().all(|&score| score < 1.0) || chosen.iter().all(|&score| score == 1.0);
        Some(Self { size: overall - there, distance: (overall - there).abs() / error, is_pure })
    }

    pub fn is_far(self) -> bool {
        self.distance > if self.is_pure { FAR_IF_PURE } else { FAR }
    }

    pub fn is_notable(self) -> bool {
        self.distance > NOTABLE
    }
}
