//! Which variants and questions a report covers.

use std::borrow::Cow;

use super::table::counted;
use crate::method::Factor;
use crate::trial::{Digest, Results, Summary};

/// One set's results, with the part of them that is reported. A *study* is one or more of these.
pub struct ScopedResults<'a> {
    pub results: Cow<'a, Results>,
    pub scope: Scope,
}

impl<'a> ScopedResults<'a> {
    pub fn borrowed(results: &'a Results, scope: &Scope) -> Self {
        Self { results: Cow::Borrowed(results), scope: scope.clone() }
    }
}

/// Which pairs of variants the report `compare` takes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Pairs {
    /// Those that differ in one factor, or each variant with the scope's baseline if it has one.
    #[default]
    Neighbours,
    /// Each variant with the scope's baseline, and none in a set that lacks it.
    WithBaseline,
    All,
    /// Those that differ only in `factor`, pooled over sets and models. The others are compared with the
    /// `baselines`, or without any with the factor's usual value.
    By {
        factor: Factor,
        baselines: Vec<Digest>,
    },
}

/// The variants and questions of a report. A variant is given by its index into `Results::variants`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Scope {
    /// An empty list stands for all the variants that are not hidden.
    pub variants: Vec<usize>,
    /// The variant that the others are compared with, which is in scope even if `variants` leaves it out.
    pub baseline: Option<usize>,
    pub pairs: Pairs,
    /// `None` stands for every question.
    pub slice: Option<Slice>,
    /// Whether tables call variants by `Results::short_labels`.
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
    /// The variants whose trials the filter reads, starting with the variant that it is about.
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

    /// The trials in scope, whether or not they count.
    pub fn trials<'a>(&self, results: &'a Results) -> impl Iterator<Item = &'a Summary> {
        results.trials.iter().filter(|trial| self.has_trial(results, trial))
    }

    /// The slice's filter, if it keeps questions by how trials went.
    pub(super) fn picked(&self) -> Option<&Picked> {
        self.slice.as_ref()?.picked.as_ref()
    }

    /// The indices of the trials in scope that count in scores and counts. In a slice such as a subject, further
    /// samples count too if they were asked for the whole slice.
    pub fn counted(&self, results: &Results) -> Vec<usize> {
        let samples_of_slice = |variant| match &self.slice {
            Some(slice) if slice.picked.is_none() => results.samples_asked_on(variant, &slice.questions),
            _ => 0,
        };
        let samples: Vec<u32> = (0..results.variants.len()).map(samples_of_slice).collect();
        let mut counted = Vec::new();
        for (index, trial) in results.trials.iter().enumerate() {
            if self.has_trial(results, trial) && (trial.is_counted || trial.sample < samples[trial.variant]) {
                counted.push(index);
            }
        }
        counted
    }

    /// What tables call each variant.
    pub(super) fn labels(&self, results: &Results) -> Vec<String> {
        if self.short_names {
            return results.short_labels();
        }
        results.variants.iter().map(|named| named.label.clone()).collect()
    }

    /// The notes that say what the scope leaves out.
    pub(super) fn notes(&self, results: &Results) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(Slice { questions, label, .. }) = &self.slice {
            let all = counted(results.questions.len(), "question");
            notes.push(format!("Only the slice {label}: {} of the set's {all}.", questions.len()));
        }
        if let Some(&variant) = self.picked().and_then(|picked| picked.by.first()) {
            notes.push(format!(
                "These questions were picked by how the trials of {} went. Picking by outcome biases \
                 a comparison, so one is made only with a plain rerun, and no score here stands for the set.",
                results.variants[variant].label
            ));
        }
        let hidden = (0..results.variants.len()).filter(|&index| results.variants[index].hidden);
        let left_out = hidden.filter(|&index| !self.has_variant(results, index)).count();
        if left_out > 0 {
            notes.push(format!("Left out: {}.", counted(left_out, "hidden variant")));
        }
        notes
    }
}
