//! What a question is. The serialised form is part of the store's format.

use serde::{Deserialize, Serialize};

/// The form an answer takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Single,
    Multiple,
    Integer,
    Numeric,
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Single, Self::Multiple, Self::Integer, Self::Numeric];

    pub fn name(self) -> &'static str {
        match self {
            Self::Single => "single",
            Self::Multiple => "multiple",
            Self::Integer => "integer",
            Self::Numeric => "numeric",
        }
    }
}

/// The right answer.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gold {
    /// Ascending indices into the options. Never texts, since options can repeat.
    Options(Vec<usize>),
    /// A decimal number with a point, in the file's own digits.
    Number(String),
}

impl Gold {
    /// The type of a question that declares none.
    pub(super) fn implied_kind(&self) -> Kind {
        match self {
            Self::Options(indices) if indices.len() > 1 => Kind::Multiple,
            Self::Options(_) => Kind::Single,
            Self::Number(number) if number.contains('.') => Kind::Numeric,
            Self::Number(_) => Kind::Integer,
        }
    }
}

impl std::fmt::Display for Gold {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Options(indices) => indices.iter().try_for_each(|&index| write!(f, "{}", letter(index))),
            Self::Number(number) => f.write_str(number),
        }
    }
}

/// How the file gave the options, which decides whether they may be reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    /// The options stand apart from the text, in an order that the file's author chose. Also without options.
    Listed,
    /// The right answer has a column of its own (GPQA, SciQ), and is read as the first option.
    GoldApart,
    /// The options stand inside the text (JEEBench), which the model gets as it is.
    InText,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Question {
    /// Unique within its set.
    pub id: String,
    pub text: String,
    /// Empty for numeric questions, and for a user's own question asked without any.
    pub options: Vec<String>,
    pub layout: Layout,
    /// `None` for a question that is not scored.
    pub gold: Option<Gold>,
    pub kind: Kind,
    /// Empty when the file names none.
    pub subject: String,
    pub explanation: Option<String>,
}

/// The label of the option at `index`. A question has at most 26 options.
pub fn letter(index: usize) -> char {
    ('A'..='Z').nth(index).unwrap_or('?')
}
