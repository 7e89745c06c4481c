//! The reports, one a file.

mod ablation;
mod accuracy;
mod causes;
mod compare;
mod comparison;
mod controls;
mod corrected;
mod correlation;
mod expense;
mod family;
mod judges;
mod narrators;
mod order;
mod techniques;
#[cfg(test)]
mod tests;
mod turns;

use super::selection::Split;
use super::{Scope, Table};
use crate::trial::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    Accuracy,
    Compare,
    Ablation,
    Techniques,
    Correlation,
    Narrators,
    Order,
    Similarity,
    Judges,
    Controls,
    Turns,
    Causes,
}

impl Report {
    pub const ALL: [Self; 12] = [
        Self::Accuracy,
        Self::Compare,
        Self::Ablation,
        Self::Techniques,
        Self::Correlation,
        Self::Narrators,
        Self::Order,
        Self::Similarity,
        Self::Controls,
        Self::Turns,
        Self::Causes,
        Self::Judges,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Accuracy => "accuracy",
            Self::Compare => "compare",
            Self::Ablation => "ablation",
            Self::Techniques => "techniques",
            Self::Correlation => "correlation",
            Self::Narrators => "narrators",
            Self::Order => "order",
            Self::Similarity => "similarity",
            Self::Judges => "judges",
            Self::Controls => "controls",
            Self::Turns => "turns",
            Self::Causes => "causes",
        }
    }

    /// What to run to fill it.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Accuracy => "Run some questions, for example with `sot run`.",
            Self::Compare => {
                "Run two variants on the same questions: `sot run --method story-of-thought,zero-shot`."
            }
            Self::Ablation => "Run variants that differ only in their techniques: `sot run --ablate single`.",
            Self::Techniques => "Run story-of-thought with a judge: `sot run --judge MODEL`.",
            Self::Correlation => {
                "Run story-of-thought with a judge on questions with gold answers: `sot run --judge MODEL`."
            }
            Self::Narrators => {
                "Let one model narrate for another: `sot run --narrator MODEL --solver OTHER`."
            }
            Self::Order => {
                "Run questions with one right option, best in every position: `sot run --order rotate`."
            }
            Self::Similarity => "Run questions that come with an expert's explanation, as GPQA's do.",
            Self::Judges => {
                "Review some narratives in the explorer, or ask a second judge: `sot judge --judge MODEL`."
            }
            Self::Controls => {
                "Give the solver other texts in place of the story: `sot run --experiment controls`."
            }
            Self::Causes => "Have the failures explained: `sot explain`.",
            Self::Turns => "Trace some trials: `sot trace --failures`.",
        }
    }
}

/// Empty when there is no data, and always for `Similarity`, which needs the texts: see `similarity`.
pub fn tables(results: &Results, report: Report, scope: &Scope) -> Vec<Table> {
    let make = match report {
        Report::Accuracy => accuracy::tables,
        Report::Compare => compare::tables,
        Report::Ablation => ablation::tables,
        Report::Techniques => techniques::tables,
        Report::Correlation => correlation::tables,
        Report::Narrators => narrators::tables,
        Report::Order => order::tables,
        Report::Judges => judges::tables,
        Report::Controls => controls::tables,
        Report::Turns => turns::tables,
        Report::Causes => causes::tables,
        Report::Similarity => return Vec::new(),
    };
    let labels = scope.labels(results);
    Split::both(results, scope, &labels).iter().flat_map(|split| split.qualified(make(split))).collect()
}

/// Those of every report but similarity, and but causes while there are only tags. One that two reports share
/// comes once.
pub fn all_tables(results: &Results, scope: &Scope) -> Vec<Table> {
    let own = |report| tables(results, report, scope).into_iter().filter(move |table| table.report == report);
    let has_causes = results.trials.iter().any(|trial| !trial.opinions.is_empty() || trial.cause().is_some());
    Report::ALL.into_iter().filter(|&report| report != Report::Causes || has_causes).flat_map(own).collect()
}
