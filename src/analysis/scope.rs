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
    /// `None` unless the filter depends on how trials went.
    pub picked: Option<Picked>,
}

/// A filter that keeps questions by how trials went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picked {
    pub query: String,
    /// The variants whose trials it reads. The first is the one that it is about.
    pub by: Vec<usize>,
}

impl Scope {
    pub fn has_variant(&self, results: &Results, variant: usize) -> bool {
        let by_default = self.variants.is_empty() && !results.variants[variant].hidden;
        by_default || self.variants.contains(&variant) || self.baseline == Some(variant)
    }

    pub fn has_question(&self, question: usize) -> bool {
        self.slice.as_ref().is_none_or(|slice| slice.questions.binary_search(&question).is_ok())
    }

    pub fn has_trial(&self, results: &Results, trial: &Summary) -> bool {
        self.has_variant(results, trial.variant) && self.has_question(trial.question)
    }

    /// The indices of the trials in scope that count in scores and counts. In a slice such as a subject, those
    /// include further samples that were asked for all of it.
    pub fn counted(&self, results: &Results) -> Vec<usize> {
        let samples_of_slice = |variant| match &self.slice {
            Some(slice) if slice.picked.is_none() => results.samples_asked_on(variant, &slice.questions),
            _ => 0,
        };
        let samples: Vec<u32> = (0..results.variants.len()).map(samples_of_slice).collect();
        let counts = |&index: &usize| {
            let trial = &results.trials[index];
            self.has_trial(results, trial) && (trial.is_counted || trial.sample < samples[trial.variant])
        };
        (0..results.trials.len()).filter(counts).collect()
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
        if let Some(Slice { questions, label, picked }) = &self.slice {
            let all = counted(results.questions.len(), "question");
            notes.push(format!("Only the slice {label}: {} of the set's {all}.", questions.len()));
            if let Some(&variant) = picked.as_ref().and_then(|picked| picked.by.first()) {
                notes.push(format!(
                    "These questions were picked by how the trials of {} went. Picking by outcome biases \
                     a comparison, so one is made only with a plain rerun, and no score here stands for the set.",
                    results.variants[variant].label
                ));
            }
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
