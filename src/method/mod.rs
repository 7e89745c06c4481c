//! The methods, the judge, the grader and the analyst. A chain of prompts is a file; a method that needs code is a small async function.

pub mod analyst;
mod ballot;
mod blank;
mod catalogue;
mod chain;
mod check;
mod control;
mod dimension;
pub mod grader;
mod graph_of_thoughts;
pub mod imported;
mod json_reply;
pub mod judge;
mod library;
mod majority;
mod method_file;
mod preview;
mod self_consistency;
mod setup;
mod stages;
mod stored_variant;
#[cfg(test)]
mod tests;
mod tree_of_thoughts;
mod verdict;
mod widths;

use std::sync::Arc;

use futures_util::future::BoxFuture;

pub use catalogue::built_in_prompts;
pub use check::SetupError;
pub use dimension::{Dimension, Factor, Flag, MenuEntry, Setting};
pub use library::{Library, LibraryError, Text};
pub use method_file::check_name;
pub use preview::preview;
pub use self_consistency::votes_of_first_chains;
pub use setup::Setup;
pub use stages::Stages;
pub use stored_variant::StoredVariant;
pub use verdict::reread;
pub use widths::{MAX_WIDTH, Widths};

use crate::answer::Answer;
use crate::model::{Completion, Finish, ModelError};
use crate::trial::{Call, Change, Judge, Outcome, StageId, Verdict};

/// How a method reaches models.
pub trait Calls: Sync {
    fn call(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>>;

    /// Stores that earlier replies made this call's prompt too long for the window, as the call's result.
    fn keep_refusal(&self, stage: StageId, call: Call) -> BoxFuture<'_, Result<Reply>>;

    /// A stored judgement that stands for this judge's, or else a new one. See [`judge::judge`].
    fn judge<'a>(
        &'a self,
        judge: &'a Judge,
        narrative: &'a str,
    ) -> BoxFuture<'a, Result<Option<judge::JudgeResult>>>;

    /// Adds to the trial something that took no call.
    fn record(&self, change: Change);
}

#[derive(Clone, Debug)]
pub struct Reply {
    pub stage: StageId,
    pub completion: Arc<Completion>,
    /// Whether the call was only looked up and is not stored, so that the text is a stand-in.
    pub missing: bool,
    /// Whether the text is the user's or a control's, and not a model's.
    pub is_given: bool,
    /// The answer of several replies together, for which this reply speaks.
    pub consensus: Option<Answer>,
}

impl Reply {
    pub fn new(stage: StageId, completion: Arc<Completion>) -> Self {
        Self { stage, completion, missing: false, is_given: false, consensus: None }
    }

    /// A reply whose text stands in for what a look-up did not find.
    fn stand_in(stage: StageId, text: String) -> Self {
        Self { missing: true, ..Self::new(stage, Completion { reply: text, ..Completion::default() }.into()) }
    }

    pub fn text(&self) -> &str {
        &self.completion.reply
    }

    /// Whether the model wrote no text. A text that a user has emptied is not blank, since that is an experiment.
    pub fn is_blank(&self) -> bool {
        !self.is_given && self.completion.is_blank()
    }

    pub fn is_cut_off(&self) -> bool {
        self.completion.finish == Finish::CutOff
    }
}

/// Why a method did not get to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Halt {
    Model(ModelError),
    /// The store cannot be used.
    Store(String),
    /// The budget allows no further call, for this reason.
    Budget(String),
    /// The call is to a model that the user has not named.
    Unnamed(String),
    /// A stage ended without any text, so there is nothing to go on from.
    Blank(String),
    /// A stage ended without any text, because the token cap or the window left it no room.
    NoRoom(String),
    /// Another model is behind the name than the one whose replies are stored. The trial has no verdict.
    OtherModel(String),
}

impl std::fmt::Display for Halt {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Model(error) => error.fmt(f),
            Self::Store(message)
            | Self::Budget(message)
            | Self::Unnamed(message)
            | Self::Blank(message)
            | Self::NoRoom(message)
            | Self::OtherModel(message) => f.write_str(message),
        }
    }
}

pub type Result<T> = std::result::Result<T, Halt>;

/// Runs the trial's method. There is no verdict while a call is missing.
pub async fn run(trial: &Stages<'_>) -> Result<Option<Verdict>> {
    let solution = match catalogue::body(&trial.variant().method) {
        Some(body) => body(trial).await,
        None => chain::run(trial).await,
    };
    match solution {
        Err(Halt::Blank(reason)) => Ok(verdict::ended_early(trial, Outcome::NoAnswer, reason)),
        Err(Halt::NoRoom(reason)) => Ok(verdict::ended_early(trial, Outcome::Truncated, reason)),
        solution => verdict::reach(trial, solution?).await,
    }
}
