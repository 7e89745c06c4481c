//! Bounds on a score whose trials include errors, such as a server's failure.
//!
//! Errors are left out of scores, which can flatter the side of a comparison that has most of them.

use super::mean;

/// A variant's score on one question, with the bounds that its errors leave open.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounded {
    /// The score without the errors, or `None` if every trial is an error.
    pub seen: Option<f64>,
    /// The score if every error had been wrong.
    pub least: f64,
    /// The score if every error had been right.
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

/// How many questions each side of a comparison has lost to errors. One error in four trials is a quarter of a question.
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

    /// Whether one side has over twice the other's errors. A verdict must then hold however they would have turned out.
    pub fn are_uneven(self) -> bool {
        self.old.max(self.new) > 2.0 * self.old.min(self.new)
    }
}
