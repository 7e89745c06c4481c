//! The methods, each a small async function that makes stages, and the judge.

mod analogical;
mod ballot;
mod chain_of_thought;
mod graph_of_thoughts;
pub mod judge;
mod knowledge_identification;
mod preview;
mod self_consistency;
mod stages;
mod story_of_thought;
mod tree_of_thoughts;
mod verdict;
mod zero_shot;

use std::sync::Arc;

use futures_util::future::BoxFuture;

pub use preview::preview;
pub use stages::Stages;
pub use verdict::reread;

use crate::answer::Answer;
use crate::model::{Completion, ModelError};
use crate::trial::{Call, Change, Method, StageId, Verdict};

/// How a method reaches models.
pub trait Calls: Sync {
    fn call(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>>;

    /// Adds to the trial something that took no call.
    fn record(&self, change: Change);
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub stage: StageId,
    pub completion: Arc<Completion>,
    /// The call was only looked up and is not stored, so the text is a stand-in.
    pub missing: bool,
    /// The answer of several replies together, which this one speaks for.
    pub consensus: Option<Answer>,
}

impl Reply {
    pub fn new(stage: StageId, completion: Arc<Completion>) -> Self {
        Self { stage, completion, missing: false, consensus: None }
    }

    pub fn text(&self) -> &str {
        &self.completion.reply
    }
}

/// Why a method did not get to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Model(ModelError),
    /// The store cannot be used.
    Store(String),
    /// The money is spent.
    Budget,
}

impl std::fmt::Display for Halt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Model(error) => error.fmt(f),
            Self::Store(message) => f.write_str(message),
            Self::Budget => f.write_str("the budget is spent; raise --budget to go on"),
        }
    }
}

pub type Result<T> = std::result::Result<T, Halt>;

/// Runs the trial's method. There is no verdict while a call is missing.
pub async fn run(trial: &Stages<'_>) -> Result<Option<Verdict>> {
    let solution = match trial.variant().method {
        Method::StoryOfThought => story_of_thought::story_of_thought(trial).await,
        Method::ZeroShot => zero_shot::zero_shot(trial).await,
        Method::ChainOfThought => chain_of_thought::chain_of_thought(trial).await,
        Method::KnowledgeIdentification => knowledge_identification::knowledge_identification(trial).await,
        Method::Analogical => analogical::analogical(trial).await,
        Method::TreeOfThoughts => tree_of_thoughts::tree_of_thoughts(trial).await,
        Method::GraphOfThoughts => graph_of_thoughts::graph_of_thoughts(trial).await,
        Method::SelfConsistency => self_consistency::self_consistency(trial).await,
    }?;
    verdict::reach(trial, solution).await
}
