//! The questions of one file.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::Question;
use crate::answer::Tolerance;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionSet {
    /// The file's stem.
    pub name: String,
    pub format: Format,
    /// Never empty, and in the file's order.
    pub questions: Vec<Arc<Question>>,
    /// What the user should know about how the file was read. Each warning names the file.
    pub warnings: Vec<String>,
}

/// Whose layout a file has, judged by its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Samples,
    Gpqa,
    JeeBench,
    Mmlu,
    MmluPro,
    /// Also OpenBookQA.
    Arc,
    Aqua,
    SciQ,
    Custom,
}

impl Format {
    /// GPQA's authors ask that its questions not be shown online.
    pub fn is_gpqa(self) -> bool {
        self == Self::Gpqa
    }
}

impl std::fmt::Display for Format {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(match self {
            Self::Samples => "model-written samples",
            Self::Gpqa => "GPQA",
            Self::JeeBench => "JEEBench",
            Self::Mmlu => "MMLU",
            Self::MmluPro => "MMLU-Pro",
            Self::Arc => "ARC/OpenBookQA",
            Self::Aqua => "AQuA-RAT",
            Self::SciQ => "SciQ",
            Self::Custom => "custom",
        })
    }
}

/// The questions with `tolerance` in place of their own, if one is given.
pub fn with_tolerance(questions: Vec<Arc<Question>>, tolerance: Option<Tolerance>) -> Vec<Arc<Question>> {
    if tolerance.is_none() {
        return questions;
    }
    questions
        .into_iter()
        .map(|question| Arc::unwrap_or_clone(question).with_tolerance(tolerance).into())
        .collect()
}

/// For each question that repeats an earlier one's text and options, the index of that earlier one.
pub fn repeats<'a>(questions: impl Iterator<Item = &'a Question>) -> HashMap<usize, usize> {
    let (mut firsts, mut repeats) = (HashMap::new(), HashMap::new());
    for (index, question) in questions.enumerate() {
        let content = (question.text.trim(), BTreeSet::from_iter(&question.options));
        let first = *firsts.entry(content).or_insert(index);
        if first != index {
            repeats.insert(index, first);
        }
    }
    repeats
}

/// Says why a score's `n` is less than the number of `questions`, if it is.
pub fn note_on_repeats<'a>(questions: impl ExactSizeIterator<Item = &'a Question>) -> Option<String> {
    let count = questions.len();
    match repeats(questions).len() {
        0 => None,
        repeats => Some(format!(
            "{repeats} of the {count} questions repeat another's text and options, and count with it as one"
        )),
    }
}
