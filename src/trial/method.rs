//! Which methods there are, and what each reads.

use serde::{Deserialize, Serialize};

use crate::prompt::PromptName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    StoryOfThought,
    ZeroShot,
    ChainOfThought,
    KnowledgeIdentification,
    Analogical,
    TreeOfThoughts,
    GraphOfThoughts,
    SelfConsistency,
}

impl Method {
    pub const ALL: [Self; 8] = [
        Self::StoryOfThought,
        Self::ZeroShot,
        Self::ChainOfThought,
        Self::KnowledgeIdentification,
        Self::Analogical,
        Self::TreeOfThoughts,
        Self::GraphOfThoughts,
        Self::SelfConsistency,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::StoryOfThought => "story-of-thought",
            Self::ZeroShot => "zero-shot",
            Self::ChainOfThought => "chain-of-thought",
            Self::KnowledgeIdentification => "knowledge-identification",
            Self::Analogical => "analogical",
            Self::TreeOfThoughts => "tree-of-thoughts",
            Self::GraphOfThoughts => "graph-of-thoughts",
            Self::SelfConsistency => "self-consistency",
        }
    }

    /// The prompts of its own stages, in the order of first use.
    pub fn prompts(self) -> &'static [PromptName] {
        use PromptName as P;
        match self {
            Self::StoryOfThought => &[P::Clarify, P::Narrate, P::Solve],
            Self::ZeroShot => &[P::ZeroShot],
            Self::ChainOfThought | Self::SelfConsistency => &[P::ChainOfThought],
            Self::KnowledgeIdentification => &[P::Clarify, P::Knowledge],
            Self::Analogical => &[P::Analogical],
            Self::TreeOfThoughts => &[P::TreePlan, P::TreeVote, P::TreeSolve],
            Self::GraphOfThoughts => &[P::GraphGenerate, P::GraphScore, P::GraphMerge, P::GraphRefine],
        }
    }

    pub fn has_narrator(self) -> bool {
        self.prompts().contains(&PromptName::Clarify)
    }

    pub fn default_temperature(self) -> f64 {
        if self == Self::SelfConsistency { 0.5 } else { 1.0 }
    }
}

/// How many calls the sampling methods make side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Widths {
    pub chains: u32,
    pub tree_candidates: u32,
    pub tree_votes: u32,
    pub graph_candidates: u32,
    pub graph_scores: u32,
    pub graph_kept: u32,
    pub graph_merges: u32,
    pub graph_refinements: u32,
}

impl Default for Widths {
    fn default() -> Self {
        Self {
            chains: 8,
            tree_candidates: 5,
            tree_votes: 5,
            graph_candidates: 5,
            graph_scores: 3,
            graph_kept: 3,
            graph_merges: 5,
            graph_refinements: 10,
        }
    }
}

impl Widths {
    /// Those that `method` reads, in the order of the fields.
    pub fn read_by(self, method: Method) -> Vec<u32> {
        match method {
            Method::SelfConsistency => vec![self.chains],
            Method::TreeOfThoughts => vec![self.tree_candidates, self.tree_votes],
            Method::GraphOfThoughts => vec![
                self.graph_candidates,
                self.graph_scores,
                self.graph_kept,
                self.graph_merges,
                self.graph_refinements,
            ],
            _ => Vec::new(),
        }
    }
}
