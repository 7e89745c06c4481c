//! The questions of one file.

use std::sync::Arc;

use super::Question;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuestionSet {
    /// The file's stem.
    pub name: String,
    pub format: Format,
    /// Never empty, and in the file's order.
    pub questions: Vec<Arc<Question>>,
    /// What the user should know about the reading. Each names its file.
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
