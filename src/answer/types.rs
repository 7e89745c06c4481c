//! What an answer is. The serialised form is part of the store's format.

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
    /// Whether two answers have the same options, or numbers within one part in a hundred.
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

/// An answer and the bytes of the reply that it was read from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundAnswer {
    pub answer: Answer,
    pub source: Range<usize>,
}
