//! Finds where a narrative states an answer, although told not to.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::read;
use crate::question::Question;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeakKind {
    Phrase,
    OptionText,
    GoldNumber,
}

impl std::fmt::Display for LeakKind {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Phrase => "a final-answer phrase",
            Self::OptionText => "one option's text",
            Self::GoldNumber => "the gold number",
        })
    }
}

/// The bytes of a narrative that seem to state an answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leak {
    pub source: Range<usize>,
    pub kind: LeakKind,
}

/// A heuristic: show its words rather than trust it.
pub fn leak(narrative: &str, question: &Question) -> Option<Leak> {
    read(narrative, question).map(|reading| Leak { source: reading.source, kind: LeakKind::Phrase })
}
