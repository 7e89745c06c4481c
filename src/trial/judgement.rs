//! What a judge found in a narrative. The serialised forms are part of the store's format.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Counts, Digest, Technique};
use crate::model::ModelSpec;
use crate::prompt::PromptName;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Judge {
    pub model: ModelSpec,
    pub prompt: Arc<str>,
    /// No judge is configured, so this is the narrator.
    pub stand_in: bool,
}

impl Judge {
    /// Tells judges apart: the model, and the prompt unless it is the built-in one.
    pub fn name(&self) -> String {
        if *self.prompt == *PromptName::Judge.built_in() {
            self.model.to_string()
        } else {
            format!("{} (judge~{})", self.model, Digest::of(&self.prompt).short())
        }
    }
}

/// Ranges are bytes of the narrative.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub technique: Technique,
    /// From the start of its first sentence to the end of its last.
    pub sentences: Range<usize>,
    /// Where the judge's quote was found inside them.
    pub quote: Option<Range<usize>>,
    pub reason: String,
}

impl Span {
    pub fn highlight(&self) -> Range<usize> {
        self.quote.as_ref().unwrap_or(&self.sentences).clone()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Judgement {
    /// In the order of the narrative.
    pub spans: Vec<Span>,
    /// Uses left out because they named no known technique or no sentence.
    pub unreadable: u32,
    /// The judge's reply was cut off, so later uses may be missing.
    pub partial: bool,
}

impl Judgement {
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        self.spans.iter().for_each(|span| counts[span.technique as usize] += 1);
        counts
    }
}
