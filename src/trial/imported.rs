//! What another tool made of a reply. The serialised form is part of the store's format.

use serde::{Deserialize, Serialize};

use super::Summary;
use crate::answer::Answer;

/// The name of the method of another tool's results, and the mark of any variant that was made elsewhere.
pub const IMPORTED: &str = "imported";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TheirReading {
    /// The answer as the other tool wrote it.
    pub words: Option<String>,
    /// The tool's answer as an `Answer`, if it is one to the question.
    pub answer: Option<Answer>,
    pub score: Option<f64>,
}

impl Summary {
    /// Whether the other tool read another answer than we do, or where it gives only a score, scored it otherwise.
    pub fn is_disputed(&self) -> bool {
        let Some(theirs) = &self.their_reading else { return false };
        if let Some(answer) = &theirs.answer {
            return self.answer.as_ref().is_none_or(|ours| !ours.is_like(answer));
        }
        match (theirs.score, self.score) {
            (Some(theirs), Some(ours)) => (theirs == 1.0) != (ours == 1.0),
            _ => self.answer.is_some(),
        }
    }
}
