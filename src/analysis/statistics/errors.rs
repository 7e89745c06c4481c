//! What errors leave open. They are left out of scores, which flatters the side that has most of them.

use super::mean;

/// A question's score, of which errors may hide a part.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounded {
    /// Without the errors. `None` if every trial is one.
    pub seen: Option<f64>,
    /// If every error had been wrong.
    pub least: f64,
    /// If every error had been right.
    pub most: f64,
}

impl Bounded {
    /// Takes each trial's score, or `None` for an error. Returns `None` without trials.
    pub fn of(scores: impl Iterator<Item = Option<f64>> + Clone) -> Option<Self> {
        Some(Self {
            seen: mean(scores.clone().flatten()),
            least: mean(scores.clone().map(|score| score.unwrap_or(0.0)))?,
            most: mean(scores.map(|score| score.unwrap_or(1.0)))?,
        })
    }
}

/// The errors of the two sides of a comparison, in questions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ErrorSides {
    pub old: f64,
    pub new: f64,
}

impl ErrorSides {
    pub fn add(&mut self, old: Bounded, new: Bounded) {
        self.old += old.most - old.least;
        self.new += new.most - new.least;
    }

    /// Whether one side has over twice as many. A verdict must then hold however they would have turned out.
    pub fn are_uneven(self) -> bool {
        self.old.max(self.new) > 2.0 * self.old.min(self.new)
    }
}
