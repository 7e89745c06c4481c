//! The prompts that exist, and what each may mention.

use serde::{Deserialize, Serialize};

/// Ordered as stages run, so "this stage and what follows" is a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum PromptName {
    System,
    Clarify,
    Narrate,
    Solve,
    ZeroShot,
    ChainOfThought,
    Knowledge,
    Analogical,
    TreePlan,
    TreeVote,
    TreeSolve,
    GraphGenerate,
    GraphScore,
    GraphMerge,
    GraphRefine,
    FollowUp,
    Judge,
}

struct Facts {
    name: &'static str,
    built_in: &'static str,
    stage: &'static str,
    placeholders: &'static [&'static str],
}

macro_rules! facts {
    ($name:literal, $stage:literal, $($placeholder:literal),*) => {
        Facts {
            name: $name,
            built_in: include_str!(concat!("../../prompts/", $name, ".md")),
            stage: $stage,
            placeholders: &[$($placeholder),*],
        }
    };
}

impl PromptName {
    pub const ALL: [Self; 17] = [
        Self::System,
        Self::Clarify,
        Self::Narrate,
        Self::Solve,
        Self::ZeroShot,
        Self::ChainOfThought,
        Self::Knowledge,
        Self::Analogical,
        Self::TreePlan,
        Self::TreeVote,
        Self::TreeSolve,
        Self::GraphGenerate,
        Self::GraphScore,
        Self::GraphMerge,
        Self::GraphRefine,
        Self::FollowUp,
        Self::Judge,
    ];

    #[rustfmt::skip]
    fn facts(self) -> Facts {
        match self {
            Self::System => facts!("system", "system",),
            Self::Clarify => facts!("clarify", "clarify", "question"),
            Self::Narrate => facts!("narrate", "narrate", "question", "clarification", "techniques"),
            Self::Solve => facts!("solve", "solve", "question", "options", "narrative", "format"),
            Self::ZeroShot => facts!("zero-shot", "solve", "question", "options", "format"),
            Self::ChainOfThought => facts!("chain-of-thought", "solve", "question", "options", "format"),
            Self::Knowledge => facts!("knowledge", "solve", "question", "options", "clarification", "format"),
            Self::Analogical => facts!("analogical", "solve", "question", "options", "format"),
            Self::TreePlan => facts!("tree-plan", "plan", "question", "options"),
            Self::TreeVote => facts!("tree-vote", "vote", "question", "options", "candidates", "format"),
            Self::TreeSolve => facts!("tree-solve", "solve", "question", "options", "plan", "format"),
            Self::GraphGenerate => facts!("graph-generate", "generate", "question", "options", "format"),
            Self::GraphScore => facts!("graph-score", "score", "question", "options", "solution", "format"),
            Self::GraphMerge => facts!("graph-merge", "merge", "question", "options", "candidates", "format"),
            Self::GraphRefine => facts!("graph-refine", "refine", "question", "options", "solution", "format"),
            Self::FollowUp => facts!("follow-up", "follow-up", "format"),
            Self::Judge => facts!("judge", "judge", "narrative", "format"),
        }
    }

    /// The name of its file, without `.md`.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// The name of the stages that it makes. Every method's answering stage is `solve`, bar the graph's.
    pub fn stage(self) -> &'static str {
        self.facts().stage
    }

    pub fn built_in(self) -> &'static str {
        self.facts().built_in.trim_end()
    }

    pub fn placeholders(self) -> &'static [&'static str] {
        self.facts().placeholders
    }
}

impl std::fmt::Display for PromptName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
