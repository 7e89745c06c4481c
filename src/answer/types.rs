//! What an answer is. Answers are saved as JSON in the results database, so their serialised form must not change.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::question::letter;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Answer {
    /// Ascending indices into the options as the model saw them. Never empty.
    Options(Vec<usize>),
    /// Always finite.
    Number(f64),
}

impl Answer {
    /// Whether two of a model's answers count as one, as in a trace: the same options, or numbers within 1%.
    /// Grading against the gold answer is stricter, and is done by `score`.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => (a - b).abs() <= 0.01 * a.abs().max(b.abs()),
            _ => self == other,
        }
    }
}

impl std::fmt::Display for Answer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Options(indices) => indices.iter().try_for_each(|&index| write!(f, "{}", letter(index))),
            Self::Number(number) => write!(f, "{number}"),
        }
    }
}

/// An answer that was found in a reply.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundAnswer {
    pub answer: Answer,
    /// Where in the reply the answer stands, in bytes.
    pub source: Range<usize>,
}
