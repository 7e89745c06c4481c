//! Which variants and questions a report covers.

use super::table::counted;
use crate::trial::{Results, Summary};

/// Variants are indices into `Results::variants`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// Empty for all that are not hidden.
    pub variants: Vec<usize>,
    /// What the others are compared with. It is in scope even if `variants` leaves it out.
    pub baseline: Option<usize>,
    /// `None` for every question.
    pub slice: Option<Slice>,
    /// Tables call variants by `Results::short_labels`.
    pub short_names: bool,
}

/// Some of a set's questions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Slice {
    /// Ascending indices into `Results::questions`.
    pub questions: Vec<usize>,
    /// The query, such as `subject:bio`.
    pub label: String,
    /// The label of the variant whose trials picked them, if the filter depends on how trials went.
    pub picked_by: Option<String>,
}

impl Scope {
    pub fn has_variant(&self, results: &Results, variant: usize) -> bool {
        let by_default = self.variants.is_empty() && !results.variants[variant].hidden;
        by_default || self.variants.contains(&variant) || self.baseline == Some(variant)
    }

    pub fn has_trial(&self, results: &Results, trial: &Summary) -> bool {
        self.has_variant(results, trial.variant)
            && self.slice.as_ref().is_none_or(|slice| slice.questions.binary_search(&trial.question).is_ok())
    }

    /// What tables call each variant.
    pub(super) fn labels(&self, results: &Results) -> Vec<String> {
        match self.short_names {
            true => results.short_labels(),
            false => results.variants.iter().map(|named| named.label.clone()).collect(),
        }
    }

    /// Says what it leaves out.
    pub(super) fn notes(&self, results: &Results) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(Slice { questions, label, picked_by }) = &self.slice {
            let all = counted(results.questions.len(), "question");
            notes.push(format!("Only the slice {label}: {} of the set's {all}.", questions.len()));
            notes.extend(picked_by.iter().map(|variant| {
                format!(
                    "These questions were picked by how the trials of {variant} went. Picking by outcome biases \
                     a comparison: chance alone makes other variants differ on them, so intervals and p do not hold."
                )
            }));
        }
        let is_left_out =
            |&index: &usize| results.variants[index].hidden && !self.has_variant(results, index);
        let hidden = (0..results.variants.len()).filter(is_left_out).count();
        if hidden > 0 {
            notes.push(format!("Left out: {}.", counted(hidden, "hidden variant")));
        }
        notes
    }
}
